// Secrets known by their shape that secretlint's preset misses, or whose match there also covers the code around them.
import { isPlaceholder, looksRandom, mixesLettersAndDigits } from './randomness.ts';
import type { SecretSpan } from './span.ts';

interface Shape {
  kind: string;
  /** The first group is the secret. */
  regex: RegExp;
  certain?: true;
  /** Docs show commands with made-up passwords, so only a random one is reported. */
  isOftenAnExample?: true;
  accepts?(value: string): boolean;
}

const isRealPassword = (value: string) =>
  !isPlaceholder(value) && !/^(\$\w+|%\w|pass(wd|word)?|secret|postgres|root|admin|guest|test)$/i.test(value);

const isTypedPassword = (value: string) =>
  isRealPassword(value) && (mixesLettersAndDigits(value) || looksRandom(value)) && !/^[\d.]+:|^\$/.test(value);

const SHAPES: Shape[] = [
  // Without a digit, the second form can be a word.
  { kind: 'AWS access key', regex: /\b(AKIA[A-Z0-9]{16}|ASIA(?=[A-Z]*\d)[A-Z0-9]{16})\b/dg, certain: true },
  // Browser and mobile apps ship these on purpose.
  { kind: 'Google API key', regex: /\b(AIza[\w-]{35})(?![\w-])/dg },
  {
    kind: 'API key',
    regex: /\b(sk-(?:ant|proj|or|svcacct)-[\w-]{24,}|sk-[A-Za-z0-9]{32,})/dg,
    accepts: mixesLettersAndDigits,
  },
  { kind: 'signed token', regex: /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,})/dg },
  {
    kind: 'password in a command',
    regex: /[\s"'](?:-u|--user)[ =]?["']?[\w.@-]+:([^\s"'`]{6,200})/dg,
    accepts: isTypedPassword,
    isOftenAnExample: true,
  },
  {
    kind: 'password in a command',
    regex:
      /\b(?:mysql\w*|mariadb|mongo\w*|sshpass|sqlcmd|redis-cli|login)\b[^\n|;&]{0,120}? -[pPa] ?["']?([^\s"'`]{6,200})/dg,
    accepts: isTypedPassword,
    isOftenAnExample: true,
  },
  {
    kind: 'password in a URL',
    regex: /[a-z\d]:\/\/[^\s:/@'"`]{0,100}:([^\s/'"`(){}<>;]{4,200})@/dg,
    accepts: isRealPassword,
  },
  {
    kind: 'authorization header',
    regex: /\bBasic ([A-Za-z\d+/]{12,}=*)/dg,
    accepts: (value) => /^[ -~]*:[ -~]+$/.test(Buffer.from(value, 'base64').toString('latin1')),
  },
  { kind: 'token in a URL', regex: /[a-z]:\/\/([\w-]{16,200})(?::|:x-oauth-basic)?@/dg, accepts: looksRandom },
  { kind: 'password in a URL', regex: /\w:([^\s:/@'"`(){}<>;]{4,200})@(?:tcp|unix)\(/dg, accepts: isRealPassword },
];

export const findByShape = (text: string): SecretSpan[] =>
  SHAPES.flatMap(({ kind, regex, certain = false, isOftenAnExample, accepts }) =>
    [...text.matchAll(regex)].flatMap(({ 1: value = '', indices }) => {
      const [start, end] = indices?.[1] ?? [0, 0];
      const maskOnly = isOftenAnExample && !looksRandom(value);
      return accepts?.(value) === false
        ? []
        : { start, end, kind, maskOnly, certain: certain && !isPlaceholder(value) };
    }),
  );
