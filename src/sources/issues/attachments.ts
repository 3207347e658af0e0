import { lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { count } from "../../model/words.ts";
import { paragraphs } from "../../pipeline/prompts.ts";
import { perform, type Recipe } from "../../pipeline/step.ts";
import { keepLocally } from "./local-report.ts";
import type { Scene } from "./scene.ts";

const MEDIA = /\.(png|jpe?g|gif|webp|mp4|webm|mov)$/i;
const MAX_FILES = 10;
const MAX_BYTES = 25 * 1024 * 1024;

/** An empty folder outside the checkout for this turn's screenshots and recordings. It lasts as the evidence does. */
export function openTray({ next }: Scene): Recipe<string> {
  return perform({
    name: "attachments-folder",
    async perform({ store, job }) {
      const dir = store.evidence.pathFor(job.id, `attachments-${next}`);
      mkdirSync(dir, { recursive: true });
      return dir;
    },
  });
}

/** Attaches what the agent left in the tray, or else lists it in a local report. Gives Markdown for the comment. */
export function attach(scene: Scene, tray: string, pull: number): Recipe<string> {
  return perform({
    name: "attach",
    async perform(context) {
      const forge = await context.hostedForge();
      const isFile = (name: string): boolean => {
        // A symlink could name any file of the host's.
        const entry = lstatSync(join(tray, name));
        return entry.isFile() && entry.size > 0;
      };
      const found = readdirSync(tray).filter((name) => MEDIA.test(name) && isFile(name));
      const attached: string[] = [];
      const kept: string[] = [];
      for (const [index, original] of found.sort().entries()) {
        const path = join(tray, original);
        const name = context.outbound.redact(original).replace(/[^\w.-]+/g, "-");
        const content = index < MAX_FILES && lstatSync(path).size <= MAX_BYTES ? readFileSync(path) : undefined;
        const isFit = content && (await context.outbound.findSecrets(content.toString("latin1"))).length === 0;
        const placed = isFit ? await forge.ensureAttachment(context.job.repo, pull, { name, content }) : undefined;
        if (placed && "url" in placed)
          attached.push(`${/\.(mp4|webm|mov)$/i.test(name) ? "" : "!"}[${name}](${placed.url})`);
        else kept.push(`- [${name}](${pathToFileURL(path).href})`);
      }
      if (kept.length === 0) return paragraphs(...attached);
      const title = `Screenshots and recordings for ${context.job.repo.name}#${scene.number}`;
      await keepLocally(context, { name: `attachments-${scene.next}`, title, body: kept.join("\n") });
      const where = "could not be attached here: see the job's report, in Nightshift's `reports` folder.";
      return paragraphs(
        ...attached,
        `${count(kept.length, "screenshot or recording", "screenshots or recordings")} ${where}`,
      );
    },
  });
}
