/** Vitest's own summary only counts the tests that it skipped. */
export default class NameSkipped {
  onTestRunEnd(modules) {
    for (const test of modules.flatMap(({ children }) => [...children.allTests('skipped')])) {
      const { note } = test.result();
      if (note) console.log(`Skipped, ${note}: ${test.fullName}`);
    }
  }
}
