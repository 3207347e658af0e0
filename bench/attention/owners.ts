import type { Dice } from "../harvest/dice.ts";

/** A simulated person. */
export interface Owner {
  /** Whether they look at one open item on this day. */
  looks(day: number): boolean;
  /** Whether they take it. Otherwise they close it. */
  takes(repo: string, task: string): boolean;
}

export interface Scene {
  /** For what is fixed about the owner, and so the same under every policy. */
  nature: Dice;
  luck: Dice;
  repos: readonly string[];
  tasks: readonly string[];
  nights: number;
}

export const OWNERS = {
  eager: ({ luck }: Scene): Owner => ({ looks: () => true, takes: () => luck.uniform() < 0.9 }),

  /** Likes three tasks in ten, drawn with no regard to our priors, and in each repo differs on one task in ten. */
  choosy({ nature, luck, repos, tasks }: Scene): Owner {
    const liked = new Set<string>();
    for (const task of tasks) {
      const inGeneral = nature.uniform() < 0.3;
      for (const repo of repos) if (inGeneral !== nature.uniform() < 0.1) liked.add(`${repo} ${task}`);
    }
    return {
      looks: () => luck.uniform() < 0.5,
      takes: (repo, task) => luck.uniform() < (liked.has(`${repo} ${task}`) ? 0.9 : 0.05),
    };
  },

  /** Goes through everything once in 10 to 20 days. */
  slow({ nature, luck, nights }: Scene): Owner {
    const visits = new Set<number>();
    for (let day = 0; day < nights; visits.add(day)) day += 10 + Math.floor(11 * nature.uniform());
    return { looks: (day) => visits.has(day), takes: () => luck.uniform() < 0.7 };
  },

  absent: (): Owner => ({ looks: () => false, takes: () => false }),
} satisfies Record<string, (scene: Scene) => Owner>;
