// What a file is to a project's checks, told from its name.
import { isSample, isTest, kindOf } from '../domain/paths.ts';

const TEST_SUPPORT =
  /(^|\/)(conftest\.py$|tests?\.(py|rs|[cm]?[jt]s)$|(testing|test_?(utils?|helpers?|support)|test-(utils?|helpers?|support)|[\w-]+[_-]tests?|cypress|__mocks__|testFixtures|(unit|integration|smoke)tests?)\/)|(^|[/._-])(test[_-]?(utils?|helpers?|setup)|setup[_-]?tests?|(vitest|jest)\.setup|test-d|tst|cy)\.\w+$/i;
/** Gradle's `androidTest` and Go's `dbtest`, but no word that merely ends so. */
const TEST_SET = /(^|\/)(\w+Test\/|(?!(la|con|at)test\/)[a-z]+test\/[^/]+\.go$)/;

const IS_ONLY_INPUT = /\.(proto|graphql|html?|s?css|in)$|(^|\/)(static|assets|public)\/[^.]*$/;

export const isSharedFixtures = (path: string): boolean => /(^|\/)conftest\.py$/.test(path);

export const holdsTypeTests = (path: string): boolean => /\.(test-d|tst)\./.test(path);

/** Whether a text asserts something of types, as tsd, TSTyche, expect-type and type-fest's helpers do. */
export const testsTypes = (text: string): boolean =>
  /\b(expectTypeOf|assertType|expect(Not)?(Type|Assignable))\b|\b(Expect\w*|Assert\w*|expect)<|\)\s*\.type\s*\.(not|to[A-Z])/.test(
    text,
  );

export const isVendored = (path: string): boolean => /(^|\/)(node_modules|vendor|third[_-]party)\//.test(path);

/** Tests, and the helpers and data that only they use. */
export const isTestSide = (path: string): boolean =>
  (isTest(path) ||
    TEST_SUPPORT.test(path) ||
    TEST_SET.test(path) ||
    /(^|\/)(testdata|__snapshots__|__fixtures__)\//.test(path)) &&
  !/(^|\/)src\/main\//.test(path);

/** Test code, as opposed to code that tests take as their input. */
export const isTestCode = (path: string): boolean =>
  isTestSide(path) &&
  kindOf(path) === 'code' &&
  !IS_ONLY_INPUT.test(path) &&
  !isVendored(path) &&
  !(isSample(path) && /(^|\/)(testdata|test[ _-]cases)\//.test(path));
