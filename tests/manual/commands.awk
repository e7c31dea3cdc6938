# Prints the commands of a Markdown page, a line at a time: its number, a tab, `run` or `script`, a tab, and its text.
#
# A block holds commands if it is marked `sh` or `bash`, or if it is plain and a line of it begins with one of our
# programs. One that begins with `#!` is a script. In running text, a `multiplus` command counts if it has an
# operand and no placeholder in capitals.

function emit(number, kind, text) { printf "%d\t%s\t%s\n", number, kind, text }

function end_block(    line, text) {
    for (line = start + 1; line < NR; line++) {
        text = block[line]
        if (language == "console") {
            # `just compare-check` and `just verilog` follow those pages' sessions, and demand their output too.
            if (FILENAME !~ /docs\/(compare|verilog)\.md$/ && sub(/^\$ /, "", text)) emit(line, "run", text)
        } else if (block[start + 1] ~ /^#!/) {
            emit(line, "script", text)
        } else if (language ~ /^(ba)?sh$/ || language ~ /^(text)?$/ && has_command) {
            sub(/# then: /, "\\&\\& ", text)
            emit(line, "run", text)
        }
    }
}

function end_paragraph(    count, spans, span) {
    count = split(paragraph, spans, "`")
    for (span = 2; span < count; span += 2)
        if (spans[span] ~ /^multiplus [a-z]+ [^-]/ && spans[span] !~ /[ =\[][A-Z][A-Z]*([] .=]|$)|…|\.\.\./)
            emit(paragraph_start, "run", spans[span])
    paragraph = ""
}

/^ *```/ {
    if (start) { end_block(); start = 0; next }
    end_paragraph()
    start = NR; has_command = 0; language = $1; sub(/```/, "", language)
    next
}
start { block[NR] = $0; if (/^ *([a-z]+=\$\()?(multiplus|cargo|just|parallel|sbatch|gtkwave) /) has_command = 1; next }
/^$|^\|/ { end_paragraph() }
/./ { if (paragraph == "") paragraph_start = NR; paragraph = paragraph " " $0 }
END { end_paragraph() }
