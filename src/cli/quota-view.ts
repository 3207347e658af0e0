import { styleText } from "node:util";
import { formatDuration, MINUTE } from "../model/time.ts";
import type { Account, Verdict } from "../quota/account.ts";
import type { WindowOutlook } from "../quota/planner/index.ts";
import { UNSTARTED_PERCENT, windowName } from "../quota/windows.ts";

export interface Standing {
  name: string;
  verdict: Verdict;
  /** False for a budget, which rolls on and has neither resets nor burns. */
  expires: boolean;
}

interface View {
  now: number;
  /** Colour and block characters, in place of plain ASCII. */
  styled: boolean;
}

const BAR_WIDTH = 24;
const PARTS = {
  used: { plain: "#", block: "█", colour: "blue" },
  need: { plain: "=", block: "▓", colour: "yellow" },
  expiring: { plain: "+", block: "▒", colour: "green" },
  rest: { plain: ".", block: "░", colour: "gray" },
} as const;

const runs = ({ verdict }: Standing): boolean => verdict.lanes > 0;

/** `closed` is set outside the hours of the schedule. */
export function standingOf(account: Account, verdict: Verdict, closed?: { reason: string; until: number }): Standing {
  const standing = { name: account.name, verdict, expires: account.provider.kind !== "budget" };
  if (!closed || verdict.needsUser) return standing;
  const nextBurnAt = (verdict.nextBurnAt ?? 0) >= closed.until ? verdict.nextBurnAt : null;
  return { ...standing, verdict: { ...verdict, lanes: 0, nextBurnAt, reason: `It is ${closed.reason}.` } };
}

/** When one provider may run, the line is about those that may. */
export function checkLine(standings: readonly Standing[]): string {
  const running = standings.filter(runs);
  const reasons = (running.length > 0 ? running : standings).map(({ name, verdict }) => `${name}: ${verdict.reason}`);
  return `${running.length > 0 ? "RUN" : "SKIP"}: ${reasons.join(" ")}`;
}

export function toJson(standings: readonly Standing[]): object {
  const iso = (at: number | null): string | null => (at === null ? null : new Date(at).toISOString());
  const providers = standings.map((standing) => {
    const { verdict } = standing;
    return {
      name: standing.name,
      decision: runs(standing) ? "run" : "skip",
      reason: verdict.reason,
      windows: outlookOf(verdict).map(({ window, ownerNeedPercent, expiringPercent }) => ({
        ...window,
        resetsAt: iso(window.resetsAt),
        ownerNeedPercent,
        expiringPercent,
      })),
      readAt: iso(verdict.reading?.at ?? null),
      paidOverage: verdict.reading?.paidOverage ?? null,
      lanes: verdict.lanes,
      nextBurnAt: iso(verdict.nextBurnAt),
    };
  });
  return { providers };
}

export function describeQuota(standings: readonly Standing[], view: View): string {
  const sections = standings.map((standing) => describeStanding(standing, view));
  const forecast = standings.some(({ verdict }) => verdict.outlook.some((row) => row.ownerNeedPercent !== null));
  const key = (part: keyof typeof PARTS): string => cells(part, 1, view);
  if (forecast) sections.push(`${key("used")} used  ${key("need")} your forecast need  ${key("expiring")} will expire`);
  return sections.join("\n\n");
}

function describeStanding(standing: Standing, view: View): string {
  const { name, verdict, expires } = standing;
  const rows = outlookOf(verdict);
  const width = Math.max(...rows.map(({ window }) => windowName(window).length));
  const age = verdict.reading && expires ? ` (read ${formatDuration(view.now - verdict.reading.at)} ago)` : "";
  const decision = runs(standing) ? paint("green", "RUN:", view) : paint("yellow", "SKIP:", view);
  const lines = rows.map((row) => {
    const used = `${Math.floor(row.window.usedPercent)}%`.padStart(4);
    const facts = [`${used} used`, ...(expires ? forecastFacts(row, view.now) : [])];
    return `${windowName(row.window).padEnd(width)}  ${bar(row, view)} ${facts.join(", ")}`;
  });
  lines.push(`${decision} ${verdict.reason}`);
  if (verdict.reading && expires) lines.push(`Next burn: ${nextBurn(standing, view.now)}`);
  return [paint("bold", name, view) + age, ...lines].join("\n  ");
}

function outlookOf({ reading, outlook }: Verdict): WindowOutlook[] {
  const unknown = { ownerNeedPercent: null, expiringPercent: null };
  return (reading?.windows ?? []).map((window, index) => outlook[index] ?? { window, ...unknown });
}

function forecastFacts({ window, ownerNeedPercent, expiringPercent }: WindowOutlook, now: number): string[] {
  if (window.resetsAt === null) return [window.usedPercent <= UNSTARTED_PERCENT ? "not started" : "reset unknown"];
  if (window.resetsAt <= now) return ["has reset since"];
  return [
    `resets in ${formatDuration(window.resetsAt - now)}`,
    ownerNeedPercent === null ? "" : `you need ${Math.round(ownerNeedPercent)}%`,
    expiringPercent === null ? "" : `${Math.round(expiringPercent)}% will expire`,
  ].filter(Boolean);
}

function nextBurn(standing: Standing, now: number): string {
  const at = standing.verdict.nextBurnAt;
  if (runs(standing)) return "now";
  if (at === null) return "none in sight";
  if (at < now + MINUTE) return "at a coming tick";
  const time = new Date(at).toLocaleString(undefined, { weekday: "short", hour: "2-digit", minute: "2-digit" });
  return `in ${formatDuration(at - now)} (${time})`;
}

function bar({ window, ownerNeedPercent, expiringPercent }: WindowOutlook, view: View): string {
  const edge = (percent: number): number => Math.round((Math.min(100, percent) / 100) * BAR_WIDTH);
  const needed = window.usedPercent + (ownerNeedPercent ?? 0);
  const [used, need, expiring] = [edge(window.usedPercent), edge(needed), edge(needed + (expiringPercent ?? 0))];
  const drawn =
    cells("used", used, view) +
    cells("need", need - used, view) +
    cells("expiring", expiring - need, view) +
    cells("rest", BAR_WIDTH - expiring, view);
  return view.styled ? drawn : `[${drawn}]`;
}

function cells(part: keyof typeof PARTS, amount: number, view: View): string {
  const { plain, block, colour } = PARTS[part];
  return paint(colour, (view.styled ? block : plain).repeat(Math.max(0, amount)), view);
}

function paint(style: Parameters<typeof styleText>[0], text: string, { styled }: View): string {
  return styled ? styleText(style, text) : text;
}
