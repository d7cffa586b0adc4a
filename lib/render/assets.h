/* The files chart/chart.css, html/page.css and html/page.js, which rules.mk builds in. */
#ifndef TL_RENDER_ASSETS_H
#define TL_RENDER_ASSETS_H

extern const char tl_chart_css[], tl_page_css[], tl_page_js[];

#endif
