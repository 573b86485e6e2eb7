# Turns the --help of a CLI11 program into the body of a man page. Each heading
# gets the macro in the variable `heading`.

function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  sub(/ +$/, "", text)
  return "\\&" text
}

{ lines[NR] = $0 }
# All descriptions start in the column of this one.
/^  -h,--help/ { match($0, /help +/); column = RSTART + RLENGTH }

END {
  for (n = 1; n <= NR; n++) {
    line = lines[n]
    if (line == "") {
      continue
    } else if (line ~ /^[A-Z].*:$/) {
      listing = 1
      print heading " " escaped(substr(line, 1, length(line) - 1))
    } else if (line !~ /^ /) {
      print ".PP\n" escaped(line)
    } else if (!listing) {
      print ".nf\n" escaped(line) "\n.fi"
    } else {
      # A long term has its description on the next line.
      wrapped = lines[n + 1] ~ /^    /
      term = wrapped ? substr(line, 3) : substr(line, 3, column - 3)
      print ".TP\n\\fB" escaped(term) "\\fP"
      print escaped(substr(wrapped ? lines[++n] : line, column))
    }
  }
}
