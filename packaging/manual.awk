# Turns the --help of CLI11, in its old and its new layout, or of QCommandLineParser into roff. See manual.sh.
# part is "program" for a page's sections, "command" for the text under a command's heading, or "commands" for the
# bare names of the commands.

function roff(text,    i, c, out) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c)
        # A long list of choices may break after any comma.
        if (c == "," && substr(text, i + 1, 1) ~ /[a-z]/)
            out = out "\\:"
    }
    return out ~ /^\./ ? "\\&" out : out
}

function trimmed(text) {
    sub(/^ +/, "", text)
    sub(/ +$/, "", text)
    return text
}

function heading(title) {
    title = tolower(title)
    title = title == "positionals" ? "arguments" : title == "subcommands" ? "commands" : title
    section = title
    if (part == "program")
        body = body ".SH \"" toupper(title) "\"\n"
    else if (title == "example")
        body = body ".PP\nExample:\n"
}

function isContinuation(text) {
    return text ~ /^            /
}

function entry(text, following,    cut, term, words) {
    # CLI11 starts descriptions in column 31, which may leave a single space before them.
    if (!isContinuation(following) && substr(text, 29, 3) ~ /^[^ ] [^ ]$/ && trimmed(text) !~ /[^,]  /)
        text = substr(text, 1, 30) " " substr(text, 31)
    text = trimmed(text)
    if (text ~ /^-., *--/)
        sub(/, */, ", ", text)
    cut = index(text, "  ")
    term = cut ? substr(text, 1, cut - 1) : text
    if (section == "commands")
        commands = commands term "\n"
    # The types and constraints that follow the names are not typed as they stand.
    words = match(term, /^(-., )?[^ ]+/) ? RLENGTH : 0
    body = body ".TP\n\\fB" roff(substr(term, 1, words)) "\\fR" roff(substr(term, words + 1)) "\n"
    if (cut)
        body = body roff(trimmed(substr(text, cut))) "\n"
}

{ lines[NR] = $0 }

END {
    for (n = 1; n <= NR; n++) {
        line = lines[n]
        sub(/ +$/, "", line)
        if (line == "") {
            continue
        } else if (usage == "" && (line ~ /^Usage: / || line ~ ("^" name " .*\\["))) {
            sub(/^Usage: /, "", line)
            usage = line
        } else if (line ~ /^[A-Z][A-Za-z]*:$/) {
            heading(substr(line, 1, length(line) - 1))
        } else if (line ~ /^Exit status: /) {
            heading("exit status")
            body = body (part == "program" ? roff(substr(line, 14)) : ".PP\n" roff(line)) "\n"
        } else if (section == "") {
            description = description roff(line) "\n"
        } else if (section == "example") {
            body = body ".RS 4\n.EX\n" roff(trimmed(line)) "\n.EE\n.RE\n"
        } else if (line !~ /^ / || isContinuation(line)) {
            body = body (lines[n - 1] == "" ? ".PP\n" : "") roff(trimmed(line)) "\n"
        } else {
            entry(line, lines[n + 1])
        }
    }
    if (usage == "") {
        print "the help of " name " has no usage line" >"/dev/stderr"
        exit 1
    }
    if (part == "commands")
        printf "%s", commands
    else if (part == "command")
        printf ".B %s\n.PP\n%s%s", roff(usage), description, body
    else
        printf ".SH SYNOPSIS\n.B %s\n%s%s", roff(usage), description == "" ? "" : ".SH DESCRIPTION\n" description, body
}
