# Turns a command's --help into a man page. help2man would be one more thing to install, and cannot
# read the lists of subcommands. The help is: lines of usage; a sentence that sums it up; and then
# paragraphs, and items indented by two spaces, with two more between the term and its meaning.

function escaped(text,    parts, count, i) {
    count = split(text, parts, "\\")
    text = parts[1]
    for (i = 2; i <= count; i++)
        text = text "\\e" parts[i]
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/~/, "\\(ti", text)
    sub(/^ +/, "", text)
    return text ~ /^\./ ? "\\&" text : text
}

function print_item(text,    gap) {
    sub(/^ +/, "", text)
    gap = index(text "  ", "  ")
    print ".TP\n\\fB" escaped(substr(text, 1, gap - 1)) "\\fR"
    if (gap < length(text))
        print escaped(substr(text, gap))
    in_list = 1
}

function print_opening(    summary, i) {
    summary = $0
    sub(/[.:]( .*)?$/, "", summary)
    print ".TH " toupper(name) " 1 \"\" \"R-GMA " version "\" \"R-GMA, GRM and PROVE\"\n.nh\n.ad l"
    print ".SH NAME\n" escaped(name " - " tolower(substr(summary, 1, 1)) substr(summary, 2))
    print ".SH SYNOPSIS"
    for (i = 1; i < NR; i++)
        print_item(usage[i])
    print ".SH DESCRIPTION"
    in_list = 0
    opened = 1
}

!opened && /^(Usage:|      ) / { usage[NR] = substr($0, 8); next }
!opened { print_opening() }
/^$/ { apart = 1; next }
/^  [^ ]/ { print_item($0); apart = 0; next }
/^[^ ]/ && (apart || in_list || /^Example:/) { print ".PP"; apart = in_list = 0 }
{ print escaped($0) }

END {
    print ".SH SEE ALSO"
    count = split(related, pages, " ")
    for (i = 1; i <= count; i++)
        if (pages[i] != name)
            list = list (list ? ",\n" : "") ".BR " escaped(pages[i]) " (1)"
    print list
}
