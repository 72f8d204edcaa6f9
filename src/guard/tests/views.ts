import { argumentsOf, isSame, lastNameOf, NOTHING, part, type Term } from '../terms/term.ts';

/** Functions whose result tells less than their argument does. */
const LOSSY =
  /^(len|round|Round|floor|ceil|trunc|int|abs|sorted|sort|set|Set|bool|Boolean|type|toFixed|to(Lower|Upper)(Case)?|To(Lower|Upper)|to_(lower|upper)case|lower|upper|casefold|keys|slice|substring|isArray|is_\w+)$/;

/** Whether `inner` is only a part of `whole`, or a coarser form of it. `surely` leaves out plain fields. */
export function isViewOf(inner: Term, whole: Term, surely: boolean): boolean {
  for (let [view, isLossy] = [inner, false]; view !== NOTHING; ) {
    const isFunction = view.kind === 'call' && LOSSY.test(lastNameOf(view));
    isLossy ||=
      isFunction ||
      view.kind === 'other' ||
      (!surely && /^(member|index)$/.test(view.kind) && !/^(unwrap|expect|get|value)/.test(view.text));
    if (isFunction && argumentsOf(view).some((one) => isSame(one, whole))) return true;
    if (!/^(call|member|index|other)$/.test(view.kind)) return false;
    view = view.kind === 'call' ? part(part(view, 0), 0) : part(view, 0);
    if (isSame(view, whole)) return isLossy;
  }
  return false;
}
