# Turns a sketch of a profile into the text form of xspace.proto. Fields are split by "|".
#
#   plane|ID|NAME|STAT...            a STAT is NAME=VALUE
#   line|ID|NAME|PROTO               PROTO is more fields of the message, and may be left out
#   event|NAME|START|DUR|STAT...     in microseconds
#   program|MODULE(ID)|PROTO         in the plane /host:metadata
#   computation|ID                   its last instruction is its root
#   hlo|NAME|OPCODE|SHAPE|OPERANDS|PROTO
#                                    OPERANDS are shapes, split by blanks
#   text|PROTO                       goes where it stands

function quote(text) {
    gsub(/\\/, "&&", text)
    gsub(/"/, "\\\"", text)
    return "\"" text "\""
}

function open_message(text) {
    print text " {"
    depth++
}

function close_to(level) {
    if (depth == COMPUTATION_DEPTH)
        print "root_id: " instructions
    for (; depth > level; depth--)
        print "}"
}

function id_of(table, name) {
    if (!((planes, table, name) in ids)) {
        ids[planes, table, name] = ++id_count
        tables = tables table " { key: " id_count " value { name: " quote(name) " } }\n"
    }
    return ids[planes, table, name]
}

function print_stats(first,    i, at, value) {
    for (i = first; i <= NF; i++) {
        at = index($i, "=")
        value = substr($i, at + 1)
        print "stats { metadata_id: " id_of("stat_metadata", substr($i, 1, at - 1))
        if (value ~ /^[0-9]+$/)
            print "unsigned: " value " }"
        else if (i % 2)
            print "text: " quote(value) " }"
        else
            print "ref: " id_of("stat_metadata", value) " }"
    }
}

function end_plane() {
    close_to(planes > 0)
    printf "%s", tables
    tables = ""
    close_to(0)
}

# f32[2,3]{1,0} or (a,b). Lists are bracketed first, so that the commas left are those of tuples.
function shape(text) {
    while (match(text, /[0-9],[0-9]/))
        text = substr(text, 1, RSTART) ";" substr(text, RSTART + 2)
    gsub(/\{/, " layout <minor_to_major:%", text)
    gsub(/\}/, "]>", text)
    gsub(/\[/, " dims:[", text)
    gsub(/%/, "[", text)
    gsub(/(pred|b?[fsu][0-9][a-z0-9]*) /, "type:&", text)
    gsub(/\(/, "type:tuple elements <", text)
    gsub(/\)/, ">", text)
    gsub(/,/, "> elements <", text)
    gsub(/;/, ",", text)
    return "shape {" text "}"
}

function begin_instruction(name, opcode, text) {
    print "instructions { name: " quote(name) " opcode: " quote(opcode) " " shape(text)
    print "id: " ++instructions
}

BEGIN { FS = "|"; COMPUTATION_DEPTH = 7 }

$1 == "plane" {
    end_plane()
    planes++
    open_message("planes")
    print "id: " $2 " name: " quote($3)
    print_stats(4)
}

$1 == "line" {
    close_to(1)
    open_message("lines")
    print "id: " $2 " name: " quote($3) " " $4
}

$1 == "event" {
    print "events { metadata_id: " id_of("event_metadata", $2)
    printf "offset_ps: %.0f duration_ps: %.0f\n", $3 * 1e6, $4 * 1e6
    print_stats(5)
    print "}"
}

$1 == "program" {
    close_to(1)
    open_message("event_metadata")
    print "key: " ++id_count
    open_message("value")
    print "name: " quote($2)
    open_message("stats")
    print "metadata_id: " id_of("stat_metadata", "Hlo Proto")
    open_message("program")
    open_message("module")
    print $3
}

$1 == "computation" {
    close_to(COMPUTATION_DEPTH - 1)
    open_message("computations")
    print "id: " $2
}

$1 == "hlo" {
    count = split($5, operands, " ")
    for (i = 1; i <= count; i++) {
        begin_instruction("operand." instructions, "parameter", operands[i])
        print "}"
    }
    begin_instruction($2, $3, $4)
    for (i = count; i > 0; i--)
        print "operand_ids: " instructions - i
    print $6 " }"
}

$1 == "text" { print $2 }

END { end_plane() }
