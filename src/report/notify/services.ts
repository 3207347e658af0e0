import type { Destination, Service } from "../../config/morning-schema.ts";
import { plainLine } from "../brief/formats.ts";
import type { Line } from "../brief/lines.ts";

export interface Message {
  /** The same for every try. */
  id: string;
  event: "brief" | "alert" | "shift";
  lines: Line[];
  /** The brief as JSON, for programs. */
  brief?: object;
}

interface Format {
  /** The most that one message may hold, by `measure`. */
  limit: number;
  measure?(text: string): number;
  /** A line as this service shows it without acting on it. */
  write?(line: Line): string;
  request(text: string, message: Message, destination: Destination): Post;
}

export interface Post {
  body: string;
  headers: Record<string, string>;
  query?: Record<string, string>;
}

/** Discord's flag against link previews. */
const SUPPRESS_EMBEDS = 4;
const SLACK_ESCAPES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

const json = (body: object, headers: Record<string, string> = {}): Post => ({
  body: JSON.stringify(body),
  headers: { "content-type": "application/json", ...headers },
});

const FORMATS: Readonly<Record<Service, Format>> = {
  discord: {
    limit: 2000,
    write: ({ text, url }) => plainLine({ text: text.replace(/[\\*_~`|<>[\]#]/g, "\\$&"), url }),
    request: (content) => ({
      ...json({ content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS }),
      // Without it, a failure can be silent.
      query: { wait: "true" },
    }),
  },
  slack: {
    limit: 3000,
    write: (line) => plainLine(line).replace(/[&<>]/g, (character) => SLACK_ESCAPES[character] ?? ""),
    request: (text) => json({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false }),
  },
  telegram: {
    limit: 4096,
    request: (text, _, { chat_id }) => json({ chat_id, text, link_preview_options: { is_disabled: true } }),
  },
  ntfy: {
    // A message of 4,096 bytes or more becomes an attachment.
    limit: 4095,
    measure: (text) => Buffer.byteLength(text),
    request: (body, { event }) => ({
      body,
      headers: {
        "content-type": "text/plain; charset=utf-8",
        title: "Nightshift",
        priority: event === "alert" ? "4" : "3",
      },
    }),
  },
  webhook: {
    limit: Infinity,
    request: (text, { id, event, brief }) => json({ id, event, text, brief }, { "idempotency-key": id }),
  },
};

/** One request within the service's limit. Lines that do not fit are left out whole, so that no link is cut. */
export function postFor(destination: Destination, message: Message): Post {
  const { limit, measure = (text) => text.length, write = plainLine, request } = FORMATS[destination.kind];
  const lines = message.lines.map(({ text, url }) =>
    // A zero-width space keeps a name from becoming a mention. A file's URL is of no use on another machine.
    write({ text: text.replace(/(?<!\w)@(?=\w)/g, "@\u200b"), url: url?.startsWith("file:") ? undefined : url }),
  );
  let text = lines.join("\n");
  while (measure(text) > limit) {
    lines.pop();
    text = [...lines, "The rest: nightshift brief"].join("\n");
  }
  return request(text, message, destination);
}
