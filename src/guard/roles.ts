// What a file is to a project's checks, told from its name.
import { isSample, isTestSide, kindOf } from '../domain/paths.ts';

const IS_ONLY_INPUT = /\.(proto|graphql|html?|s?css|in)$|(^|\/)(static|assets|public)\/[^.]*$/;

export const isSharedFixtures = (path: string): boolean => /(^|\/)conftest\.py$/.test(path);

export const holdsTypeTests = (path: string): boolean => /\.(test-d|tst)\./.test(path);

/** Whether a text asserts something of types, as tsd, TSTyche, expect-type and type-fest's helpers do. */
export const testsTypes = (text: string): boolean =>
  /\b(expectTypeOf|assertType|expect(Not)?(Type|Assignable))\b|\b(Expect\w*|Assert\w*|expect)<|\)\s*\.type\s*\.(not|to[A-Z])/.test(
    text,
  );

export const isVendored = (path: string): boolean => /(^|\/)(node_modules|vendor|third[_-]party)\//.test(path);

/** Test code, as opposed to code that tests take as their input. */
export const isTestCode = (path: string): boolean =>
  isTestSide(path) &&
  kindOf(path) === 'code' &&
  !IS_ONLY_INPUT.test(path) &&
  !isVendored(path) &&
  !(isSample(path) && /(^|\/)(testdata|test[ _-]cases)\//.test(path));
