import type { Revisions } from '../../domain/revisions.ts';
import { mayHoldRealSecrets } from '../../infra/git/named-secrets.ts';
import type { ObjectStore } from '../../infra/git/objects.ts';
import { pastLines } from '../../infra/git/past-lines.ts';
import { type Entry, MODES } from '../../infra/git/tree.ts';
import { SANDBOX_FOLDER } from '../../infra/sandbox/bubblewrap.ts';
import { isCredentialFile } from '../../secrets/credential-files.ts';
import { NAME_STEMS } from '../../secrets/credential-names.ts';
import { maskEncoded } from '../../secrets/encoded.ts';
import { KnownSecrets, MASK } from '../../secrets/known-secrets.ts';
import { findByLook } from '../../secrets/mask.ts';
import { ownKeys } from '../../secrets/own-keys.ts';
import { once } from '../../util/collections.ts';
import { escapeRegExp } from '../../util/text.ts';
import { type Change, openChange } from './change.ts';
import { listChange } from './listing.ts';
import type { Revision } from './revision.ts';

/** Masking a value such as `1` or `test` would garble the output. */
const isLongEnough = (value: string) => value.length >= 6;

/** Of a credential file's line: what follows its name, and its last field, as in `.netrc` and `.pgpass`. */
function valuesIn(line: string): string[] {
  const setting = line.replace(/(^|\s)#.*/s, '').replace(/[\s,]+$/, '');
  return [setting.replace(/^[^=:]*[=:]\s*/, ''), setting.split(/[\s=:]/).at(-1) ?? '']
    .map((value) => value.replace(/^["']|["']$/g, ''))
    .filter((value) => !/^(localhost|development|production)$/.test(value));
}

const shared = new WeakMap<ObjectStore, Map<string, OutputMask>>();

function sharedMask(objects: ObjectStore, revisions: string[], change: () => Promise<Change>): OutputMask {
  const masks = shared.get(objects) ?? new Map<string, OutputMask>();
  const mask = masks.get(revisions.join()) ?? new OutputMask(change);
  shared.set(objects, masks.set(revisions.join(), mask));
  return mask;
}

/** Masks a project's secrets in what its commands print. One that was seen once stays masked, however its file is rewritten. */
export class OutputMask {
  private readonly known = new KnownSecrets();
  private readonly learnt = new Map<string, Promise<void>>();
  /** Of credential files, whose form no scanner may know. */
  private readonly lines = new Set<string>();
  private readonly values = new Set<string>();

  constructor(private readonly change: () => Promise<Change>) {}

  /** The same mask for all who ask about the same revisions, so that each file is searched once. */
  static of(objects: ObjectStore, pin: Revisions & { base: string }): OutputMask {
    const change = once(async () => openChange(await listChange(objects, pin, [])));
    return sharedMask(objects, [pin.base, pin.mergeBase, pin.head], change);
  }

  static over(change: Change): OutputMask {
    return sharedMask(change.objects, [change.baseTip.id, change.base.id, change.head.id], async () => change);
  }

  /** A command can print a value from any file without naming it. One search finds the lines that may set one. */
  private readonly learnNamedValues = once(async () => {
    const { head, objects, allPaths } = await this.change();
    const { hits } = await objects.search(head.id, { pattern: NAME_STEMS, ignoreCase: true });
    for (const { path, text } of hits) this.learnLine(text, path, allPaths);
  });

  /** For a command that can read the history. A password that was taken out of a file may well still be in use. */
  readonly learnPastValues = once(async () => {
    const { base, objects, allPaths } = await this.change();
    for (const [path, lines] of await pastLines(objects, base.id, NAME_STEMS))
      if (mayHoldRealSecrets(path)) for (const line of lines) this.learnLine(line, path, allPaths);
  });

  private learnLine(text: string, path: string, allPaths: () => string): void {
    const secrets = findByLook(text, path).map(({ start, end }) => ({ value: text.slice(start, end) }));
    this.learn(secrets, path, allPaths);
  }

  private learn(secrets: readonly { value: string }[], path: string, allPaths: () => string): void {
    this.known.add(secrets, allPaths);
    if (!mayHoldRealSecrets(path)) return;
    for (const { value } of secrets) if (isLongEnough(value)) this.values.add(value);
  }

  /** Learns the secrets of the credential files, the changed files, and the files that `text` is or names. */
  async learnFrom(text: string): Promise<void> {
    const words = text.match(/[^\s'"`:,;()<>|=]+/g) ?? [];
    const named = new Set([text, ...words.map((word) => word.replace(`${SANDBOX_FOLDER}/`, '').replace(/^\.\//, ''))]);
    const change = await this.change();
    const { base, head, listed } = change;
    for (const { path } of listed) named.add(path);
    for (const revision of [base, head]) {
      for (const entry of revision.entries.values()) {
        const key = entry.id + entry.path;
        if (!this.learnt.has(key) && (named.has(entry.path) || isCredentialFile(entry.path)))
          this.learnt.set(key, this.learnFile(entry, revision, change));
      }
    }
    await Promise.all(this.learnt.values());
  }

  private async learnFile({ path, id, mode }: Entry, revision: Revision, { objects, allPaths }: Change): Promise<void> {
    this.learn((await revision.read(path))?.secrets ?? [], path, allPaths);
    if (!isCredentialFile(path) || mode === MODES.submodule) return;
    const lines = (await objects.blob(id)).bytes.toString().split('\n');
    for (const line of lines.map((one) => one.trim()).filter(isLongEnough)) this.lines.add(line);
    // Beside its key, a PEM file describes the certificate in ordinary words.
    const isSecret = (value: string) => isLongEnough(value) && !(path.endsWith('.pem') && /^[a-z]+$/i.test(value));
    for (const value of lines.flatMap(valuesIn).filter(isSecret)) this.values.add(value);
  }

  /** For source, in which a weak secret may also be an ordinary word. */
  maskSource(text: string): string {
    return this.known.mask(text);
  }

  /** For what a command printed, which has lost the names that tell a weak secret. */
  async maskOutput(text: string): Promise<string> {
    await Promise.all([this.learnFrom(text), this.learnNamedValues()]);
    const withheld = text.replace(/.+/g, (line) => (this.lines.has(line.trim()) ? MASK : line));
    const values = [...this.values, ...ownKeys(process.env).map(({ value }) => value), MASK];
    const anyValue = new RegExp(
      values
        .sort((a, b) => b.length - a.length)
        .map(escapeRegExp)
        .join('|'),
      'g',
    );
    const maskValues = (part: string) => part.replace(anyValue, MASK);
    return this.maskRemark(maskEncoded(maskValues(withheld), maskValues));
  }

  /** For what a person or a program says about the change. */
  async maskRemark(text: string): Promise<string> {
    return (await this.change()).mask(this.known.mask(text));
  }
}
