// Just enough of the shell's grammar to tell which commands a script runs, and whose failure it would notice.
export interface ShellCommand {
  words: string[];
  /** How its failure is lost, if it is. */
  swallowed?: string;
  isConditional?: boolean;
  isRetried?: boolean;
}

export interface Shell {
  /** `set -e` */
  stopsOnError: boolean;
  pipefail: boolean;
}

const TOKEN =
  /#.*|\d?>&\d|&>|&&|\|\||[;|&\n()]|(?:\$\{\{.*?\}\}|\$\((?:[^()]|\([^()]*\))*\)|"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;|&()])+/g;
const MAX_COMMANDS = 1000;
const OPERATOR = /^(&&|\|\||[;|&\n])$/;
const KEYWORD = /^(if|then|else|elif|do|while|until|!|\{|time)$/;

interface Piece {
  words: string[];
  keywords: string[];
  /** The operator after it. */
  next: string;
}

function split(script: string): Piece[] {
  const pieces: Piece[] = [{ words: [], keywords: [], next: '\n' }];
  for (const token of script.replaceAll('\\\n', ' ').match(TOKEN) ?? []) {
    const piece = pieces.at(-1) as Piece;
    if (/^(#|[()}]$)/.test(token)) continue;
    if (!OPERATOR.test(token))
      (piece.words.length === 0 && KEYWORD.test(token) ? piece.keywords : piece.words).push(
        token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/g, '$1$2'),
      );
    else if (piece.words.length > 0) {
      piece.next = token;
      pieces.push({ words: [], keywords: [], next: '\n' });
    }
  }
  return pieces.filter(({ words }) => words.length > 0);
}

const isFailing = ({ words: [first, code] }: Piece) =>
  first === 'false' ||
  (/^(exit|return)$/.test(first ?? '') && code !== '0') ||
  /^(die|fail|error|abort)$|^\w+=(\$\?|[1-9]|true)$/.test(first ?? '');

export function commandsIn(script: string, start: Shell): ShellCommand[] {
  const [pieces, shell] = [split(script), { ...start }];
  if (pieces.length > MAX_COMMANDS) throw new RangeError('too many commands');
  let [depth, hasExited] = [0, false];
  return pieces.flatMap((piece, at) => {
    const { words, keywords } = piece;
    if (words[0] === 'set') {
      if (words.some((word) => /^[+-]\w*e/.test(word))) shell.stopsOnError = words.some((word) => /^-\w*e/.test(word));
      if (words.includes('pipefail')) shell.pipefail = !words.includes('+o');
    }
    const isConditional =
      depth > 0 ||
      pieces[at - 1]?.next === '||' ||
      (pieces[at - 1]?.next === '&&' && /^(\[\[?|test)$/.test(pieces[at - 1]?.words[0] ?? ''));
    depth += Number(keywords.includes('if')) - Number(words[0] === 'fi');
    if (hasExited) return [];
    hasExited =
      words[0] === 'exit' &&
      !isConditional &&
      pieces[at - 1]?.next !== '&&' &&
      !pieces.slice(0, at).some(({ keywords: earlier }) => earlier.includes('{'));
    return [
      {
        words: words.filter((word, index) => !/^\d?[<>&]/.test(word) && !/^\d?>+$/.test(words[index - 1] ?? '')),
        isConditional,
        isRetried:
          piece.next === '||'
            ? pieces[at + 1]?.words.join() === words.join()
            : piece.next === '&&' && pieces[at + 1]?.words[0] === 'break',
        swallowed: howLost(pieces.slice(at), shell),
      },
    ];
  });
}

function howLost([piece, ...rest]: Piece[], shell: Shell): string | undefined {
  const all = [piece as Piece, ...rest];
  if (piece?.next === '|' && !shell.pipefail) return 'a pipe with no `pipefail`';
  const end = all.findIndex(({ next }) => next !== '&&' && next !== '|');
  const [last, after] = [all[end], all.slice(end + 1)];
  const isHandled = after.some((one) => isFailing(one) || one.words.some((word) => word.includes('$?')));
  if (last?.next === '&') return after.some(({ words }) => words[0] === 'wait') ? undefined : '`&`';
  if (last?.next === '||')
    return isHandled || after[0]?.words.join() === piece?.words.join()
      ? undefined
      : `\`|| ${after[0]?.words.join(' ')}\``;
  if (piece?.keywords.some((word) => /^(if|!)$/.test(word)))
    return isHandled ? undefined : 'an `if` that does not fail';
  const following = after.filter(({ words }) => !/^(fi|done|esac)$/.test(words[0] ?? ''));
  return !shell.stopsOnError && following.length > 0 && !isHandled
    ? `\`${following.at(-1)?.words.join(' ')}\`, which runs after it and sets the exit status`
    : undefined;
}
