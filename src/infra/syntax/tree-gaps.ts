// Valid code that a grammar rejects, respelled at the same length so that every offset holds.
type Respelling = [pattern: RegExp, respell: (found: string) => string];

const blank = (found: string) => found.replace(/[^\n]/g, ' ');
const asWord = (found: string) => found.replace(/\W/g, '_');

const TYPESCRIPT: Respelling[] = [
  // `importOriginal<typeof import('./a')>()` and `import('./a').B[]`
  [/(?<=typeof |[<:|] ?)import\((['"])[^'"\n]{0,200}\1\)(?=[>.\n])/g, asWord],
  // A generic call signature on a new line, with no semicolon before it.
  [/^ {1,40}<\s{0,40}(const )?[A-Z]\w{0,40}( extends |,| =|>\()/gm, (found) => `;${found.slice(1)}`],
  // A member that is named like an operator, with no semicolon before it.
  [/(?<=^[ \t]{1,40})in(stanceof)?(?=\??:)/gm, (found) => found.toUpperCase()],
  [/(?<=export )type(?= \*)/g, blank],
  [/(?<=(?:[<,]|\*\/)\s{0,40})(in out|in|out)(?= [A-Z]\w*(?:[,>]| extends| =))/g, blank],
];
// A bare ampersand in JSX.
const JSX: Respelling[] = [[/(?<=[\w ])&(?=[\w-]{1,40}[= <]| \w[^\n;(){}]{0,200}<\/)/g, asWord]];

const GAPS: Record<string, Respelling[]> = {
  typescript: TYPESCRIPT,
  tsx: [...TYPESCRIPT, ...JSX],
  javascript: JSX,
  // A macro that is named like a type, such as `str![…]`.
  rust: [[/\b(str|char|bool|[iuf]\d+)(?=!\s*[[({])/g, (found) => found.toUpperCase()]],
  // `new` takes a value since Go 1.26.
  go: [[/\bnew(?=\()/g, (found) => found.toUpperCase()]],
};

export const aroundGaps = (grammar: string, text: string): string =>
  (GAPS[grammar] ?? []).reduce((mended, [pattern, respell]) => mended.replace(pattern, respell), text);
