import type { Api, Params, Reply } from "./api.ts";
import { wrongAddress } from "./failures.ts";

export interface ListOptions {
  /** The field that holds the list, where the reply is an object. */
  under?: string;
  /** Ask conditionally, for lists that are read again and again. */
  poll?: boolean;
}

export interface Lister {
  /** Fetches each page when the last one has been consumed. */
  each<T>(route: string, params?: Params, options?: ListOptions): AsyncGenerator<T>;
  all<T>(route: string, params?: Params, options?: ListOptions): Promise<T[]>;
}

export interface Paging {
  sizeParam: string;
  size: number;
  /** Some lists have more pages but no Link header. */
  omitsLinks: boolean;
}

export function createLister(api: Api, { sizeParam, size, omitsLinks }: Paging): Lister {
  async function* each<T>(route: string, params: Params = {}, options: ListOptions = {}): AsyncGenerator<T> {
    const first = { ...params, [sizeParam]: size };
    const seen = new Set<unknown>();
    let next: [string, Params] | undefined = [route, first];
    for (let page = 2; next; page++) {
      const reply: Reply<Params> = await (options.poll ? api.poll : api.call)<Params>(...next);
      const { data, headers } = reply;
      const entries = (options.under ? data[options.under] : data) ?? [];
      if (!Array.isArray(entries)) throw wrongAddress(`${api.url.href} did not answer ${route} with a list`);
      const before = seen.size;
      for (const entry of entries) {
        // An entry comes twice when a new one shifts the pages under us.
        const key = entry.id ?? entry.filename ?? entry;
        if (seen.has(key)) continue;
        seen.add(key);
        yield entry;
      }
      const link = /<([^<>]+)>;\s*rel="next"/.exec(String(headers.link))?.[1];
      // An unchanged full page may have gained a successor, which its stored Link header cannot show.
      const mayGoOn = (omitsLinks || options.poll) && entries.length === size;
      const unlinked = seen.size > before && (mayGoOn || Number(headers["x-total-count"]) > seen.size);
      if (link && entries.length > 0 && next[0] !== `GET ${link}`) next = [`GET ${link}`, {}];
      else next = unlinked ? [route, { ...first, page }] : undefined;
    }
  }

  async function all<T>(...list: [string, Params?, ListOptions?]): Promise<T[]> {
    const entries: T[] = [];
    for await (const entry of each<T>(...list)) entries.push(entry);
    return entries;
  }

  return { each, all };
}
