// The scripts that build a C or C++ program in the sandbox, where the files that the setup generated can be seen.

/**
 * Prints the flags that change what a file means, as a compiler's response file. It reads the strings and braces of
 * compile_commands.json, one a line, and takes the entry of OWN, or else of CITED, or else the first.
 */
export const READ_FLAGS = String.raw`
function unescaped(text,    done) {
  for (done = ""; match(text, /\\./); text = substr(text, RSTART + 2))
    done = done substr(text, 1, RSTART - 1) substr(text, RSTART + 1, 1)
  return done text
}
function isEntryOf(path) { return substr(file, length(file) - length(path)) == "/" path }
function flags(    i, word, kept) {
  for (i = 1; i <= count; i++) {
    word = words[i]
    if (word ~ /^"[^"]*"$/ || word ~ /^"-D/) { bare = substr(word, 2, length(word) - 2) } else bare = word
    if (!match(bare, /^-(I|D|U|isystem|iquote|include|std=|f(un)?signed-char|fwrapv|m(sse|avx|arch=))/)) continue
    option = substr(bare, 1, RLENGTH)
    if (bare == option && option ~ /^-[IDUi]/) word = words[++i]
    else sub(option, "", word)
    if (option ~ /^-(I|isystem|iquote)$/ && word !~ /^"?\//) word = "\"" directory "/\"" word
    if (option == "-std=" && (word ~ /\+\+/) != (ENVIRON["KIND"] == "c++")) continue
    # Before C++14 a constexpr function has no room for the statement that records its call.
    if (option == "-std=") sub(/\+\+(11|0x)/, "++14", word)
    kept = kept option word "\n"
  }
  return kept
}
$0 == "{" { count = 0; key = ""; next }
$0 == "]" { key = ""; next }
$0 == "}" {
  if (file !~ /^\//) file = directory "/" file
  while (sub(/\/[^\/.][^\/]*\/\.\.\//, "/", file) || sub(/\/\.\//, "/", file));
  rank = isEntryOf(ENVIRON["OWN"]) ? 3 : isEntryOf(ENVIRON["CITED"]) ? 2 : 1
  if (rank > best) { best = rank; chosen = flags() }
  next
}
key == "" { key = $0; next }
key == "\"arguments\"" { words[++count] = $0; next }
{
  value = unescaped(substr($0, 2, length($0) - 2))
  if (key == "\"file\"") file = value
  if (key == "\"directory\"") directory = value
  if (key == "\"command\"")
    for (; match(value, /([^ "'\\]|\\.|"([^"\\]|\\.)*"|'[^']*')+/); value = substr(value, RSTART + RLENGTH))
      words[++count] = substr(value, RSTART, RLENGTH)
  key = ""
}
END { printf "%s", chosen }
`;

/**
 * Compiles the cited file and the program, and then only those of `$KIT/sources` that name what the linker misses.
 * They go into an archive, so that one which the program includes or stands in for is left out.
 */
export const BUILD = String.raw`
export LC_ALL=C
out="$HOME/objects"
rm -rf "$out" && mkdir "$out" && : > "$out/tried" && : > "$out/errors" || exit
kind_of() { case "$1" in *.c) echo c ;; *) echo c++ ;; esac; }
compiler_of() { case "$1" in *.c) echo cc ;; *) echo c++ ;; esac; }
linker=$(compiler_of "$PROGRAM_FILE")
"$linker" --version > /dev/null || exit 127

database=$(find . -maxdepth 4 -name compile_commands.json | sort | head -n 1)
cat /dev/null "$database" 2> /dev/null | grep -oE '"([^"\\]|\\.)*"|[]{}]' > "$out/database"

echo 'int main(void) { return 0; }' > "$out/empty.c"
for sanitize in -fsanitize=address,undefined -fsanitize=undefined ''; do
  (cc $sanitize -o "$out/empty" "$out/empty.c" && "$out/empty") > /dev/null 2>&1 && break
done
case $(uname) in Darwin) unused=-dead_strip ;; *) unused=--gc-sections ;; esac

# compile FILE FLAG...
compile() {
  file=$1 && shift
  OWN="$file" KIND=$(kind_of "$file") awk -f "$KIT/flags.awk" "$out/database" > "$out/flags"
  standard=$([ "$(kind_of "$file")" = c ] || echo -std=gnu++20)
  set -- @"$out/flags" @"$out/includes" -include "$KIT/probe.h" -UNDEBUG -D_GLIBCXX_ASSERTIONS -w -g -O0 -pthread \
    $sanitize -fno-sanitize-recover=all -fno-omit-frame-pointer -ffunction-sections -fdata-sections "$@" "$PWD/$file"
  # Without flags of its own, C++ gets a recent standard, and then the compiler's default.
  [ -n "$standard" ] && "$(compiler_of "$file")" $standard "$@" 2> /dev/null || "$(compiler_of "$file")" "$@"
}
number=0
add() {
  grep -qxF -- "$1" "$out/tried" && return
  printf '%s\n' "$1" >> "$out/tried"
  number=$((number + 1))
  compile "$1" -Dmain=counterproof_main_$number -c -o "$out/$number.o" && ar qcs "$out/project.a" "$out/$number.o" || return
  [ "$(kind_of "$1")" = c ] || linker=c++
}
link() {
  "$linker" $sanitize -pthread -Wl,$unused -o "$HOME/proof" "$out/program.o" "$out/probe.o" "$out/project.a" -lm 2> "$out/link"
}

sed "s|@ROOT@|$PWD|" "$KIT/includes" > "$out/includes"
cc -c -o "$out/probe.o" "$KIT/probe.c" && ar qcs "$out/project.a" "$out/probe.o" || exit
case "$CITED" in
  '') ;;
  *.h | *.hh | *.hpp | *.hxx)
    # A header need not compile alone, but what it includes has to be there.
    lacks() { ! compile "$CITED" -x "$1" -E -o /dev/null 2> "$out/header" && grep -qE 'No such file|file not found' "$out/header"; }
    if lacks c && lacks c++; then cat "$out/header"; exit 1; fi ;;
  *) add "$CITED" || exit ;;
esac
compile "$PROGRAM_FILE" -Dmain=counterproof_main -c -o "$out/program.o" || exit

# A definition mostly starts in the first column, so such files are tried before all that hold the name.
naming() { tr '\n' '\0' < "$KIT/sources" | xargs -0 grep -lsE -- "$1($names)([^[:alnum:]_]|\$)" /dev/null | grep -vxFf "$out/tried"; }
until link; do
  names=$(sed -nE "s/.*undefined (reference to .|symbol: )//p; s/^ +\"_?(.*)\", referenced from:/\1/p" "$out/link" |
    sed -E "s/[('].*//; s/\[abi:[^]]*\]//g; s/<.*>//; s/.*[^[:alnum:]_]//" | grep . | sort -u | paste -sd '|' -)
  next=$([ -z "$names" ] || naming '^([[:alpha:]_].*[^[:alnum:]_])?' || naming '[^[:alnum:]_]')
  [ -n "$next" ] || { head -n 30 "$out/errors"; cat "$out/link"; exit 1; }
  printf '%s\n' "$next" | head -n 8 > "$out/next"
  while IFS= read -r source; do add "$source" 2>> "$out/errors"; done < "$out/next"
done
`;
