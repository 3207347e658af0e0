import { expect, test } from "vitest";
import { NO_READING, type Verdict } from "../../src/quota/verdict.ts";
import { takeShare } from "../../src/shift/share.ts";

/** A gate with one account, whose verdict the test sets. */
function oneAccount(limits: Partial<Verdict>) {
  const [verdict, supplier] = [{ ...NO_READING, ...limits }, { running: new Set() }];
  const stop = new AbortController();
  let asked = 0;
  const ask = async () => {
    asked++;
    return [{ supplier, verdict }];
  };
  const take = (wanted = 1e9) => takeShare({ ask }, { claim: "surplus" }, wanted, stop.signal);
  return { verdict, take, stop, asked: () => asked };
}
const pending = (promise) => Promise.race([promise, new Promise((resolve) => setTimeout(resolve, 20, "waits"))]);

test("a lane that takes step after step never gets what a slower lane may still spend", async () => {
  const { verdict, take, asked } = oneAccount({ lanes: 2, tokens: 1000 });
  const [slow, quick] = [await take(), await take()];
  expect([slow.tokens, quick.tokens]).toEqual([500, 500]);
  quick.release();
  verdict.tokens = 500;
  const next = take();
  expect([await pending(next), asked()]).toEqual(["waits", 3]);
  slow.release();
  expect((await next).tokens).toBe(250);
});

test("what a step's own limit keeps it from spending is left to the others", async () => {
  const { take } = oneAccount({ lanes: 2, tokens: null, unbilledTokens: 1000 });
  await take(100);
  expect((await take()).tokens).toBe(900);
});

test("a wait for a lane ends with the job", async () => {
  const { take, stop } = oneAccount({ lanes: 1, tokens: null });
  await take();
  const next = take();
  expect(await pending(next)).toBe("waits");
  stop.abort(new Error("stopped"));
  await expect(next).rejects.toThrow("stopped");
});
