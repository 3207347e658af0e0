import type { Offer } from "../../../forge/forge.ts";
import { codeSpan } from "../../../outbound/markdown.ts";

export const DASHBOARD = "nightshift-dashboard";

/** What the ticked boxes of a repo's dashboard ask for. Only people with write access can tick them. */
export interface Steering {
  paused: boolean;
  pausedTasks: string[];
  /** Tasks to run at the next chance, whatever their cooldown or their record. */
  next: string[];
}

export const UNSTEERED: Readonly<Steering> = { paused: false, pausedTasks: [], next: [] };

const TICKED = /^\s*[-*] \[x\] .*<!-- steer:(pause|next)(?::([a-z0-9-]+))? -->\s*$/gim;

export function findDashboard(offers: readonly Offer[], repo: string): Offer | undefined {
  return offers.find((offer) => offer.repo === repo && offer.state === "open" && offer.marker.task === DASHBOARD);
}

/** A task that has started since the dashboard last changed has had the run that was asked for. */
export function readBoxes(dashboard: Offer | undefined, lastStarted: (task: string) => number): Steering {
  if (!dashboard) return UNSTEERED;
  const boxes = [...dashboard.body.matchAll(TICKED)];
  const tasks = (wanted: string): string[] => boxes.flatMap(([, verb, task]) => (verb === wanted && task) || []);
  return {
    paused: boxes.some(([, verb, task]) => verb === "pause" && !task),
    pausedTasks: tasks("pause"),
    next: tasks("next").filter((task) => lastStarted(task) < dashboard.updatedAt),
  };
}

export function writeBoxes({ paused, pausedTasks, next }: Steering, tasks: readonly string[]): string {
  const box = (isTicked: boolean, words: string, key: string): string =>
    `- [${isTicked ? "x" : " "}] ${words} <!-- steer:${key} -->`;
  const folded = (title: string, verb: string, ticked: string[]): string => {
    const lines = [...new Set([...tasks, ...ticked])].map((id) =>
      box(ticked.includes(id), codeSpan(id), `${verb}:${id}`),
    );
    return `<details><summary>${title}</summary>\n\n${lines.join("\n")}\n\n</details>`;
  };
  return [
    box(paused, "Pause all tasks and upkeep in this repo", "pause"),
    folded("Run a task next", "next", next),
    folded("Pause a task", "pause", pausedTasks),
  ].join("\n\n");
}
