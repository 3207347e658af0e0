import { watchedRepos } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import type { Store } from "../store/store.ts";
import { openAudits } from "./audit/queue.ts";
import { activePlans } from "./queue/plans.ts";

/** False when only a surplus could start anything. It loads no source, so a tick with no surplus can end early. */
export function hasOtherWork({ config, store }: { config: Config; store: Store }): boolean {
  return [watchedRepos(config), store.jobs.unfinished(), activePlans(store), openAudits(store)].some(
    ({ length }) => length > 0,
  );
}
