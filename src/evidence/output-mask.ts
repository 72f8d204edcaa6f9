import { once } from '../domain/collections.ts';
import type { Revisions } from '../domain/state.ts';
import type { ObjectStore } from '../git/objects.ts';
import { MODES } from '../git/tree.ts';
import { SANDBOX_FOLDER } from '../sandbox/bubblewrap.ts';
import { isCredentialFile } from '../secrets/credential-files.ts';
import { KnownSecrets, MASK } from '../secrets/known-secrets.ts';
import { withoutOwnKeys } from '../secrets/own-keys.ts';
import { type Change, openChange } from './change.ts';
import { listChange } from './listing.ts';

/** Masking a value such as `1` or `test` would garble the output. */
const isLongEnough = (value: string) => value.length >= 6;

/** Of a credential file's line: what follows its name, and its last field, as in `.netrc` and `.pgpass`. */
function valuesIn(line: string): string[] {
  const setting = line.replace(/(^|\s)#.*/s, '').replace(/[\s,]+$/, '');
  return [setting.replace(/^[^=:]*[=:]\s*/, ''), setting.split(/[\s=:]/).at(-1) ?? '']
    .map((value) => value.replace(/^["']|["']$/g, ''))
    .filter((value) => !/^(localhost|development|production)$/.test(value));
}

/** Masks a project's secrets in what its commands print. One that was seen once stays masked, however its file is rewritten. */
export class OutputMask {
  private readonly known = new KnownSecrets();
  private readonly learnt = new Set<string>();
  /** Of credential files, whose form no scanner may know. */
  private readonly lines = new Set<string>();
  private readonly values = new Set<string>();

  constructor(private readonly change: () => Promise<Change>) {}

  static of(objects: ObjectStore, pin: Revisions & { base: string }): OutputMask {
    return new OutputMask(once(async () => openChange(await listChange(objects, pin, []))));
  }

  /** Learns the secrets of the credential files, and of the files that `text` is or names. */
  async learnFrom(text: string): Promise<void> {
    const words = text.match(/[^\s'"`:,;()<>|=]+/g) ?? [];
    const named = new Set([text, ...words.map((word) => word.replace(`${SANDBOX_FOLDER}/`, '').replace(/^\.\//, ''))]);
    const { base, head, objects } = await this.change();
    for (const revision of [base, head]) {
      for (const { path, id, mode } of revision.entries.values()) {
        if (!(named.has(path) || isCredentialFile(path)) || this.learnt.has(id + path)) continue;
        this.learnt.add(id + path);
        const { secrets = [] } = (await revision.read(path)) ?? {};
        this.known.add(secrets);
        for (const { value } of secrets) if (isLongEnough(value)) this.values.add(value);
        if (!isCredentialFile(path) || mode === MODES.submodule) continue;
        const lines = (await objects.blob(id)).bytes.toString().split('\n');
        for (const line of lines.map((one) => one.trim()).filter(isLongEnough)) this.lines.add(line);
        for (const value of lines.flatMap(valuesIn).filter(isLongEnough)) this.values.add(value);
      }
    }
  }

  /** For source, in which a weak secret may also be an ordinary word. */
  maskSource(text: string): string {
    return this.known.mask(text);
  }

  /** For what a command printed, which has lost the names that tell a weak secret. */
  async maskOutput(text: string): Promise<string> {
    await this.learnFrom(text);
    const withheld = text.replace(/.+/g, (line) => (this.lines.has(line.trim()) ? MASK : line));
    const masked = [...this.values]
      .sort((a, b) => b.length - a.length)
      .reduce((rest, value) => rest.replaceAll(value, MASK), withoutOwnKeys(withheld, process.env));
    return (await this.change()).mask(masked);
  }
}
