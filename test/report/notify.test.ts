import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../src/model/time.ts";
import { localDateTime } from "../../src/report/calendar.ts";
import { postFor } from "../../src/report/notify/services.ts";
import { addJob, HOSTILE, inZone, morningRig, startHook, titled } from "./support.ts";

async function scene(notify = {}, at = undefined) {
  const hook = await startHook();
  const config = { notify: { to: "webhook", brief_at: "00:00", ...notify } };
  const rig = morningRig({ config, env: { NIGHTSHIFT_WEBHOOK: hook.url }, at });
  return { hook, rig, sent: () => hook.requests.map(({ body }) => JSON.parse(body)) };
}

test("does nothing, and has nothing due, when nothing is configured", async () => {
  const rig = morningRig();
  expect(await rig.tick({ failures: ["Broken"] })).toBeUndefined();
  expect(rig.store.state.list("")).toEqual([]);
});

test.each([
  ["07:30", "2027-03-13T05:00:00Z", ["2027-03-13 07:30", "2027-03-14 07:30", "2027-03-15 07:30"]],
  ["2:30 am", "2027-03-13T05:00:00Z", ["2027-03-13 02:30", "2027-03-14 03:30", "2027-03-15 02:30"]],
  ["1:30", "2027-11-06T04:00:00Z", ["2027-11-06 01:30", "2027-11-07 01:30", "2027-11-08 01:30"]],
])("sends the brief once a day at %s, across a change of the clocks after %s", async (brief_at, at, times) => {
  inZone("America/New_York");
  const { rig, sent } = await scene({ brief_at }, at);
  const due = new Set();
  for (const end = rig.now + 3 * DAY - 2 * HOUR; rig.now < end; rig.now += 30 * MINUTE) due.add(await rig.tick());
  const briefs = sent().map(({ brief }) => brief);
  expect(briefs.map(({ until }) => localDateTime(Date.parse(until)))).toEqual(times);
  expect([...due].slice(0, 3).map(localDateTime)).toEqual(times);
  expect(briefs[1].since).toBe(briefs[0].until);
});

test("alerts once for a failure that lasts, and again only after a recovery", async () => {
  const { rig, sent } = await scene({ brief_at: "off", alert_after_minutes: 45 });
  const failures = ["The login has expired."];
  const ticks = async (times, tick) => {
    for (let turn = 0; turn < times; turn++, rig.now += 15 * MINUTE) await rig.tick(tick);
  };
  expect(await rig.tick({ failures })).toBe(rig.now + 45 * MINUTE);
  await ticks(3, { failures });
  await ticks(1);
  expect(sent()).toEqual([]);
  await ticks(20, { failures });
  expect(sent()).toMatchObject([{ event: "alert", text: expect.stringMatching(/45 min.*\nThe login has expired/) }]);
  await ticks(1);
  await ticks(4, { failures });
  expect(sent()).toHaveLength(2);
});

test("sends each working shift's results once, and nothing for an idle or parked one", async () => {
  const { rig, sent } = await scene({ brief_at: false, each_shift: "yes" });
  addJob(rig.store, "j1", { outcome: "pr", url: "https://forge.test/pull/1", steps: titled("First") });
  await rig.tick();
  rig.now += HOUR;
  addJob(rig.store, "j2", { outcome: "parked", reason: "No quota" });
  await rig.tick();
  rig.now += HOUR;
  addJob(rig.store, "j3", { outcome: "issue", url: "https://forge.test/issues/2" });
  await rig.tick();
  await rig.tick();
  expect(sent().map(({ brief }) => brief.made.map(({ id }) => id))).toEqual([["j1"], ["j3"]]);
});

test("tries a refused message again, waits as long as it is told, and never shows the URL", async () => {
  const { hook, rig, sent } = await scene();
  hook.replies.push({ status: 500, body: hook.url }, { status: 429, body: '{"retry_after": 1200.5}' });
  expect(await rig.tick()).toBe(rig.now);
  expect(await rig.tick()).toBe(rig.now + 1200_500);
  await rig.tick();
  expect(sent()).toHaveLength(2);
  rig.now += 1201_000;
  await rig.tick();
  await rig.tick();
  expect(sent().map(({ id }) => id)).toEqual(Array(3).fill(sent()[0].id));
  expect(rig.warnings).toEqual([expect.stringContaining("HTTP 500"), expect.stringContaining("HTTP 429")]);
  expect(JSON.stringify([rig.warnings, rig.store.state.list("")])).not.toContain("s3cret");
});

test("keeps a message until the service has said that it took it", async () => {
  const { hook, rig } = await scene();
  await hook.stop();
  await rig.tick();
  const back = await startHook(Number(new URL(hook.url).port));
  back.replies.push("drop");
  await rig.tick();
  await rig.tick();
  await rig.tick();
  expect(back.requests).toHaveLength(2);
  expect(rig.warnings).toEqual([expect.stringContaining("tried again"), expect.stringContaining("tried again")]);
});

test("slows down for a service that stays down, follows no redirect, and gives up after a day", async () => {
  const { hook, rig } = await scene({ brief_at: "off", alert_after_minutes: 0 });
  hook.replies.push(...Array(100).fill({ status: 307, headers: { location: "/elsewhere" } }));
  for (const end = rig.now + 2 * DAY; rig.now < end; rig.now += 15 * MINUTE) await rig.tick({ failures: ["Down"] });
  expect(hook.requests.map(({ url }) => url)).toEqual(Array(27).fill("/hook/s3cret-path"));
  expect(rig.warnings.at(-1)).toContain("Gave up");
});

test("two ticks at once send one message", async () => {
  const { rig, sent } = await scene();
  await Promise.all([rig.tick(), rig.tick()]);
  expect(sent()).toHaveLength(1);
});

test("names a missing or malformed URL, and sends once it is there, with its login and through the proxy", async () => {
  const { hook, rig } = await scene();
  const proxy = await startHook();
  const tunnels = [];
  proxy.server.on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const onward = connect(Number(new URL(hook.url).port), "127.0.0.1");
    socket
      .on("error", () => onward.destroy())
      .pipe(onward.on("error", () => socket.destroy()))
      .pipe(socket);
  });
  rig.env.HTTP_PROXY = new URL(proxy.url).origin;
  for (const url of [undefined, "s3cret", hook.url.replace("//", "//me:p%40s%s@")]) {
    rig.env.NIGHTSHIFT_WEBHOOK = url;
    await rig.tick();
  }
  expect(rig.warnings).toEqual([expect.stringContaining("is not set"), expect.stringContaining("not an http(s) URL")]);
  expect(tunnels).toEqual([new URL(hook.url).host]);
  expect(hook.requests[0].headers.authorization).toBe(`Basic ${btoa("me:p@s%s")}`);
});

test("masks a token that only a pattern knows, in a webhook's data and in the Atom feed", async () => {
  const hook = await startHook();
  const config = { notify: { to: "webhook", brief_at: "00:00" }, feed: { atom: "feed.atom" } };
  const rig = morningRig({ config, env: { NIGHTSHIFT_WEBHOOK: hook.url } });
  addJob(rig.store, "j1", { outcome: "error", reason: `Found ghp_${"aB3x".repeat(9)} here.` });
  await rig.tick();
  for (const text of [hook.requests[0].body, readFileSync(join(rig.home.dir, "feed.atom"), "utf8")]) {
    expect(text).toContain("Found [redacted] here.");
    expect(text).not.toContain("aB3x");
  }
});

test("speaks each service's format, keeps outside text inert, and only counts what is sensitive", async () => {
  const hook = await startHook();
  const kinds = ["discord", "slack", "telegram", "ntfy", "webhook"];
  const to = kinds.map((kind) => ({ kind, url_env: kind, chat_id: -42 }));
  const env = Object.fromEntries(kinds.map((kind) => [kind, `${hook.url}/${kind}`]));
  const rig = morningRig({ config: { notify: { to, brief_at: 0 } }, env });
  addJob(rig.store, "j1", { outcome: "error", reason: "\x1b[2J@everyone <!channel> [a](b) **c** é" });
  addJob(rig.store, "j2", {
    outcome: "report",
    repo: "o/leaky",
    reason: "leaky",
    steps: { "x#1": { sensitive: true } },
  });
  await rig.tick();

  const [discord, slack, telegram, ntfy] = kinds.map((kind) => hook.requests.find(({ url }) => url.includes(kind)));
  expect(discord.url).toMatch(/\?wait=true$/);
  expect(JSON.parse(discord.body)).toMatchObject({
    allowed_mentions: { parse: [] },
    content: expect.stringContaining("\\[a\\](b) \\*\\*c\\*\\*"),
  });
  expect(JSON.parse(slack.body)).toMatchObject({ mrkdwn: false, text: expect.stringContaining("&lt;!channel&gt;") });
  expect(Object.keys(JSON.parse(telegram.body))).toEqual(["chat_id", "text", "link_preview_options"]);
  expect(JSON.parse(telegram.body).chat_id).toBe("-42");
  expect(ntfy.body).toContain("@\u200beveryone <!channel> [a](b) **c** é");
  expect(hook.requests).toHaveLength(5);
  for (const { body } of hook.requests) {
    expect(body).toContain("1 sensitive result");
    expect(body).not.toMatch(/leaky|\[2J/);
  }
});

test.each([
  ["discord", 2000, (body) => JSON.parse(body).content.length],
  ["slack", 3000, (body) => JSON.parse(body).text.length],
  ["telegram", 4096, (body) => JSON.parse(body).text.length],
  ["ntfy", 4095, (body) => Buffer.byteLength(body)],
])("keeps within %s's limit of %i", (kind, limit, measure) => {
  const lines = Array(10).fill({ text: HOSTILE + "🌙".repeat(200), url: "https://forge.test/pull/1" });
  const { body } = postFor({ kind }, { id: "1", event: "brief", lines });
  expect(measure(body)).toBeLessThanOrEqual(limit);
  expect(measure(body)).toBeGreaterThan(limit / 2);
  expect(body).toMatch(/pull\/1(\n|\\n)The rest: nightshift brief/);
});
