import { posix } from 'node:path';
import { chainOf, everyTerm, lastNameOf, NOTHING, part, pathOf, sourceOf, type Term } from '../../terms/term.ts';
import type { CallSite } from '../framework.ts';

const moduleOf = (specifier: string) => posix.normalize(specifier).replace(/\.[cm]?[jt]sx?$/, '');

/** The names that a test file takes from a module, by `import` or by `require`. */
function importedFrom(specifier: string, { file }: CallSite): string[] {
  const bindings = file.parts.flatMap((one) => {
    const value = part(one, 1).kind === 'await' ? part(part(one, 1), 0) : part(one, 1);
    if (one.kind === 'assign' && /^(require|import)$/.test(part(value, 0).text))
      return [{ from: part(value, 1).text, names: everyTerm(part(one, 0)) }];
    return one.kind === 'import' ? [{ from: one.text, names: one.parts }] : [];
  });
  return bindings
    .filter(({ from }) => moduleOf(from) === moduleOf(specifier))
    .flatMap(({ names }) => names.flatMap(({ text }) => text || []));
}

/** The names that a call or an assignment puts a mock in place of. */
export function mockedBy(written: Term, site: CallSite): string[] {
  if (written.kind === 'assign') {
    const [target = NOTHING, value = NOTHING] = written.parts;
    return target.kind === 'member' && /^(vi|jest)\.fn|^sinon\.stub/.test(pathOf(value)) ? [target.text] : [];
  }
  const path = pathOf(written);
  if (/^(vi|jest)\.(mock|doMock)$/.test(path)) {
    const [, target = NOTHING, factory = NOTHING] = written.parts;
    const keepsTheRest = /importOriginal|(import|require)Actual|spy: true/.test(sourceOf(factory));
    if (keepsTheRest) return everyTerm(factory).flatMap(({ kind, text }) => (kind === 'pair' ? text : []));
    return importedFrom((target.kind === 'call' ? part(target, 1) : target).text, site);
  }
  const links = /spyOn|stub|method|replace/.test(path) ? chainOf(written) : [];
  const spy = links.find(
    ({ name, args }) => /^(spyOn|stub|method|replace)$/.test(name) && args?.[1]?.kind === 'string',
  );
  if (!spy || (spy.name === 'replace' && links[0]?.name !== 'sinon')) return [];
  // A spy alone calls through.
  const replaces =
    spy.name === 'stub' || spy.args?.length === 3 || /^mock(Return|Resolved|Rejected|Impl)/.test(lastNameOf(written));
  return replaces ? [spy.args?.[1]?.text ?? ''] : [];
}
