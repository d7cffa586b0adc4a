/* The styles, and the joined files of html/script, which rules.mk builds in. */
#ifndef TL_RENDER_ASSETS_H
#define TL_RENDER_ASSETS_H

extern const char tl_chart_css[], tl_page_css[], tl_timeline_css[], tl_page_js[];

#endif
