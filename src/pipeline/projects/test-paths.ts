const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|rb|php|cs|swift|exs|c|cc|cpp|sh|bats)$/;
const TEST_NAME = /[._-](test|spec|cy)s?\.\w+$|(^|\/)(test[_-][^/]*|tests?\.\w+)$|[a-z0-9](Tests?|IT|Spec)\.\w+$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e)\//;
const FIXTURES = /(^|\/)(_*fixtures?_*|testdata|__snapshots__)\//;

/** Runners find such a file by its name, wherever it is. */
export function hasTestName(path: string): boolean {
  return SOURCE.test(path) && TEST_NAME.test(path) && !isFixture(path);
}

export function isTestFile(path: string): boolean {
  return hasTestName(path) || (SOURCE.test(path) && TEST_FOLDER.test(path) && !isFixture(path));
}

export function isFixture(path: string): boolean {
  return FIXTURES.test(path);
}
