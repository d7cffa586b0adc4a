# shellcheck shell=bash
# What the result of a shell command depends on, as far as its text shows: the files, folders,
# programs and variables that it names, those that its scripts name in turn, and tl itself.

# versions_of PATH...: for each file at or below a path, the path and the file's version, each ended
# by NUL. It passes over the files that the find tests in `not_inputs` match.
not_inputs=(-false)
versions_of() {
    (($#)) || return 0
    # shellcheck disable=SC2016
    printf '%s\0' "$@" | TESTS=${not_inputs[*]@Q} xargs -0 bash -c '
        eval "tests=($TESTS)"
        find -L "$@" \( "${tests[@]}" \) -prune -o ! -type d -printf "%H\0%P %s %T@ %C@\0"' - 2>/dev/null || true
}

# The words of standard input that may name something, a line each. What follows >, -o, tee or touch
# is written, not read. A quoted string counts both whole and as its words.
names_in() {
    local text quoted=$'"[^"]*"|\'[^\']*\''
    local writing='>|[[:space:]](-o|--output)[[:space:]=]|\<(tee( -a)?|touch)[[:space:]]'
    text=$(sed -E "s/($writing)[[:space:]]*($quoted|[^[:space:];|&)]+)/ /g")
    {
        grep -aoE "($quoted|\\\\.|[^[:space:];|&<>()\"'])+" <<<"$text" | sed -E "s/[\"'\\\\]//g; p; s/^[^=]*=//"
        tr -d '"' <<<"$text" | tr -s "[:space:];|&<>()=,:'\`[]" '\n' | sed -E 'p; s/^-[[:alpha:]]//'
        grep -aoE '[[:alnum:]_./+-]+' <<<"$text"
        grep -aoE '[$][{]?[[:alnum:]_]+' <<<"$text" | tr -d '{$'
    } | grep -a '[[:alnum:]]' | sort -u || true
}

is_exported() {
    [[ $1 =~ ^[A-Za-z][A-Za-z0-9_]*$ && -v $1 && ${!1@a} == *x* && $1 != @(OLDPWD|SHLVL) ]]
}

# Sets `name` to a word with its ~ and its exported variables expanded. Nothing in it is run.
expand_name() {
    local rest=${1/#\~\//\$HOME/} variable matched
    name=
    while [[ $rest =~ \$\{?([A-Za-z_][A-Za-z0-9_]*)\}? ]]; do
        matched=${BASH_REMATCH[0]} variable=${BASH_REMATCH[1]}
        name+=${rest%%"$matched"*} rest=${rest#*"$matched"}
        ! is_exported "$variable" || name+=${!variable}
    done
    name+=$rest
}

is_script() {
    local start=''
    [[ -f $1 && -r $1 && ! ${1%/*} -ef ${bin:?} ]] || return 1
    [[ $1 != *.@(awk|sh|bash|py|pl|jq|sed) ]] || return 0
    LC_ALL=C read -r -n 2 start <"$1" || true
    [[ $start == '#!' ]]
}

# note_path PATH: appends it to `paths`, unless it is there or is no stored file or folder.
note_path() {
    local path=$1
    [[ $path == /* ]] || path=$PWD/$path
    [[ (-f $path || -d $path) && $path != /@(proc|sys)/* && ! ${noted[$path]-} ]] || return 0
    noted[$path]=1
    paths+=("$path")
}

# note_names TEXT [FOLDER]: notes what a command names, or a script that lies in FOLDER. A script's
# words name folders by chance too often for those to count.
note_names() {
    local word name path
    while IFS= read -r word; do
        ! is_exported "$word" || variables+=("$word")
        expand_name "$word"
        if [[ $name == *'{}'* ]]; then
            [[ ${2-} ]] || companions+=("$name")
        elif [[ $name == *[*?]* && ! ${2-} ]]; then
            while IFS= read -r path; do
                note_path "$path"
            done < <(compgen -G "$name")
        elif [[ $name == *[[:alnum:]]* ]]; then
            [[ ${2-} && -d $name ]] || note_path "$name"
            for path in ${2:+"$2/$name" "$2/${name//.//}.py"} "${program_folders[@]/%//"$name"}"; do
                [[ ! -f $path ]] || note_path "$path"
            done
        fi
    done < <(names_in <<<"$1")
}

# find_dependencies COMMAND: sets `digest` to a hash of the command and of all that it depends on,
# `named_files` to what it names, and `companions` to its names with {}, which go with each trace.
# shellcheck disable=SC2034 # The driver reads them.
find_dependencies() {
    local -A noted=()
    local paths=("$bin"/tl-* "$bin/../share/tl") variables=() program_folders variable i
    companions=()
    IFS=: read -ra program_folders <<<"$PATH"
    i=${#paths[@]}
    note_names "$1"
    # The library runs this simulator, and reads TL_ variables.
    [[ ! ${GEMM_SIMULATOR_PATH-} ]] || note_path "$GEMM_SIMULATOR_PATH"
    variables+=("${!TL_@}")
    for (( ; i < ${#paths[@]}; i++)); do
        ! is_script "${paths[i]}" || note_names "$(tr -d '\0' <"${paths[i]}")" "$(realpath -- "${paths[i]%/*}/")"
    done
    digest=$({
        printf '%s\0' "$1" "$PWD"
        for variable in "${variables[@]}"; do
            printf '%s=%s\0' "$variable" "${!variable}"
        done
        versions_of "${paths[@]}"
    } | md5sum)
    named_files=("${!noted[@]}")
}
