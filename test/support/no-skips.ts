/** In CI every real part is there, so a skipped test is a fault. */
export default class NoSkips {
  onTestCaseResult(test) {
    if (test.result().state !== "skipped") return;
    console.error(`Skipped in CI: ${test.module.moduleId}: ${test.fullName}`);
    process.exitCode = 1;
  }
}
