# A zsh completion for `program`, from its --list-options: name, letter, argument and help.
BEGIN {
    FS = "\t"
    print "#compdef " program "\n_arguments -s -S \\"
}

function escaped(text) {
    gsub(/\[|\]|:|\\|\$/, "\\\\&", text)
    gsub(/'/, "'\"'\"'", text)
    return text
}

function action(argument) {
    if (argument == "FILE") return "_files"
    if (argument == "DIR") return "_files -/"
    return gsub(/\|/, " ", argument) ? "(" argument ")" : " "
}

!seen[$1]++ {
    rest = "[" escaped($4) "]" ($3 == "-" ? "" : ":" escaped($3) ":" action($3))
    print "    '*--" $1 ($3 == "-" ? "" : "=") rest "' \\"
    if ($2 != "-") print "    '*-" $2 ($3 == "-" ? "" : "+") rest "' \\"
}

END { print "    '*:file:_files'" }
