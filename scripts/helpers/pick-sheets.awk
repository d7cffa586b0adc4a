# Joins streams of sheets into one source, with some of their sheets. Each file is read with the
# settings that come before it on the command line:
#   keep='NAME NAME:ROWS...'  the sheets to keep, with at most so many rows; empty for all
#   drop='NAME...'            the sheets to leave out
#   prefix=TEXT               put before each name, which is then cut to the 31 of a workbook
#   filled=1                  leave out sheets with no rows
#   title=TEXT                stands for the file's name, which heads a page of Markdown
BEGIN { FS = OFS = "\t" }

function renamed(name) { return substr(prefix name, 1, 31) }

FNR == 1 {
    files++
    split("", limit)
    for (i = split(keep, wanted, " "); i > 0; i--) {
        limited = split(wanted[i], part, ":") > 1
        limit[part[1]] = limited ? part[2] + 0 : -1
    }
}

$1 == "#sheet" {
    kept = (keep == "" || ($2 in limit)) && !index(" " drop " ", " " $2 " ")
    left = ($2 in limit) ? limit[$2] : -1
    header = ""
}

$1 == "#sheet" || $1 == "#types" || $1 == "#fields" || $1 == "row" {
    if (!kept || ($1 == "row" && left == 0))
        next
    left -= $1 == "row"
    if ($1 == "#types" || $1 == "#fields")
        $2 = "sheet=" renamed(substr($2, length("sheet=") + 1))
    else
        $2 = renamed($2)
    if (filled && $1 != "row") {
        header = header $0 "\n"
        next
    }
    printf "%s%s\n", header, $0
    header = ""
    next
}

title != "" && $1 == "#meta" { sub(/\tfile=[^\t]*/, "\tfile=\"" title "\"") }

$1 != "#end" && (files == 1 || $1 == "#warning") && !seen[$0]++

END { print "#end" }
