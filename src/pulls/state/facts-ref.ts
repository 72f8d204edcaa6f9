// What workflow runners share: a ref on origin with one file, which has a fact or a mark on each line.
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { distinct } from '../../domain/facts.ts';
import { fetchFile, PushDenied, pushFile, refOf, type Version } from '../../infra/git/remote/remote-file.ts';
import type { Repository } from '../../infra/git/repository.ts';
import { maskText } from '../../secrets/mask.ts';
import { messageOf } from '../../util/errors.ts';
import { byteLength, count } from '../../util/text.ts';
import type { FactExchange, SharedFacts } from '../host.ts';
import { type SigningKey, signatureOf, verifies } from './markers.ts';
import { fact, mark } from './shapes.ts';

const FILE = { ref: 'facts', path: 'facts.jsonl', maxBytes: 10_000_000 };
const MAX_PUSHES = 10;
const MAX_PAUSE_MS = 500;

const Line = z.object({ fact: fact.optional(), mark: mark.optional(), signature: z.string().optional() });

const linesOf = (text: string) => text.split('\n').filter(Boolean);

function parse(line: string): z.infer<typeof Line> | undefined {
  try {
    return Line.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** Drops the oldest findings and closures, and what people said only where that is not enough. */
export function bounded(lines: string[], maxBytes: number): string[] {
  const isByPerson = (line: string) => /^\{"(mark":|fact":\{"kind":"withdrawal")/.test(line);
  const dropped = new Set<string>();
  const kept = [...new Set(lines)];
  let bytes = byteLength(kept.join('\n')) + 1;
  for (const line of [...kept.filter((one) => !isByPerson(one)), ...kept.filter(isByPerson)]) {
    if (bytes <= maxBytes) break;
    dropped.add(line);
    bytes -= byteLength(line) + 1;
  }
  return kept.filter((line) => !dropped.has(line));
}

export class FactsRef implements FactExchange {
  private version?: Version;
  /** The ids of the lines that count in full. */
  private held = new Set<string>();
  private pushes: Promise<unknown> = Promise.resolve();
  private isDenied = false;
  private hasWarned = false;

  constructor(
    private readonly repository: Repository,
    private readonly signingKey: SigningKey,
    private readonly notice: (text: string) => void,
    /** What a token needs to push, in the forge's words. */
    private readonly pushScope = 'write access',
  ) {}

  async read(): Promise<SharedFacts> {
    const version = await fetchFile(this.repository, FILE);
    const lines = linesOf(version.text).map(parse);
    const damaged = lines.filter((line) => !line).length;
    if (damaged > 0 && !this.version)
      this.notice(`Note: left out ${count(damaged, 'damaged line')} of ${refOf(FILE)}.`);

    const [trusted, unsigned]: [SharedFacts, SharedFacts['facts']] = [{ facts: [], marks: [] }, []];
    for (const { fact, mark, signature = '' } of lines.flatMap((line) => line ?? [])) {
      if (!this.signingKey.secret || verifies(signature, JSON.stringify({ fact, mark }), this.signingKey)) {
        if (fact) trusted.facts.push(fact);
        if (mark) trusted.marks.push(mark);
        // To be the same as another finding is to share its closures and its marks.
      } else if (fact?.kind === 'finding') unsigned.push({ ...fact, sameAs: undefined });
    }
    this.version = version;
    this.held = new Set([...trusted.facts, ...trusted.marks].map(({ id }) => id));
    const withdrawn = new Set(trusted.facts.flatMap((one) => (one.kind === 'withdrawal' ? one.mark : [])));
    return {
      facts: distinct([...unsigned, ...trusted.facts]),
      marks: distinct(trusted.marks).filter(({ id }) => !withdrawn.has(id)),
    };
  }

  add(known: SharedFacts): Promise<boolean> {
    const added = this.pushes.then(() => this.push(known)).catch((error) => this.warn(error));
    this.pushes = added;
    return added;
  }

  private async push({ facts, marks }: SharedFacts): Promise<boolean> {
    if (!this.version) await this.read();
    for (let attempt = 1; ; attempt++) {
      const parent = this.version ?? { text: '' };
      const isNew = ({ id }: { id: string }) => !this.held.has(id);
      const lines = [
        ...distinct(facts.filter(isNew)).map((fact) => this.lineOf({ fact })),
        ...marks.filter(isNew).map((mark) => this.lineOf({ mark })),
      ];
      if (lines.length === 0 || this.isDenied) return lines.length === 0;
      const text = `${bounded([...linesOf(parent.text), ...lines], FILE.maxBytes).join('\n')}\n`;
      try {
        this.version = await pushFile(this.repository, FILE, parent, text);
        for (const { id } of [...facts, ...marks]) this.held.add(id);
        return true;
      } catch (error) {
        if (error instanceof PushDenied || attempt === MAX_PUSHES) throw error;
        await sleep(Math.random() * MAX_PAUSE_MS);
        await this.read();
        // A lost race is tried until it is won, and any other failure once more.
        if (attempt > 1 && this.version?.commit === parent.commit) throw error;
      }
    }
  }

  private lineOf(record: z.infer<typeof Line>): string {
    return JSON.stringify({ ...record, signature: signatureOf(JSON.stringify(record), this.signingKey) || undefined });
  }

  private async warn(error: unknown): Promise<false> {
    this.isDenied ||= error instanceof PushDenied;
    if (this.hasWarned) return false;
    this.hasWarned = true;
    this.notice(
      `Note: findings and marks stay on this pull request, because ${refOf(FILE)} could not be pushed. That needs ${this.pushScope}. Git said: ${await maskText(messageOf(error))}`,
    );
    return false;
  }
}
