# A bash completion for `program`, from its --list-options: name, letter, argument and help.
BEGIN { FS = "\t" }

!seen[$1]++ {
    options = options " --" $1
    if ($3 == "-") next
    if ($3 == "FILE") action = "COMPREPLY=()"
    else if ($3 == "DIR") action = "compopt -o dirnames +o default"
    else if ($3 ~ /\|/) action = "mapfile -t COMPREPLY < <(compgen -W '" words($3) "' -- \"$2\")"
    else action = "compopt +o default"
    cases = cases "    --" $1 ($2 == "-" ? "" : " | -" $2) ") " action " ;;\n"
}

function words(choices) {
    gsub(/\|/, " ", choices)
    return choices
}

END {
    name = "_" program
    gsub(/-/, "_", name)
    printf "%s() {\n    COMPREPLY=()\n    case $3 in\n%s", name, cases
    printf "    *) [[ $2 != -* ]] || mapfile -t COMPREPLY < <(compgen -W '%s' -- \"$2\") ;;\n", substr(options, 2)
    printf "    esac\n}\ncomplete -o default -F %s %s\n", name, program
}
