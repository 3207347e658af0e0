/** End-to-end tests drive the built CLI, so it must be as new as the source. */
export default async function setup() {
  await import("../../scripts/build.mjs");
}
