import { BlockList, isIP } from "node:net";
import type { Env } from "../config/home.ts";
import { usageError } from "../model/errors.ts";

export interface Endpoint {
  /** Lower case, and an IPv6 address without its brackets. */
  host: string;
  port: number;
}

export interface Allowed extends Endpoint {
  /** The user named this very host, so it may be on their own machine. */
  mayBeLocal: boolean;
}

export function endpointOf(url: URL): Endpoint {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port };
}

export function formatEndpoint({ host, port }: Endpoint): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** `host:port`, or a bare `host`, which stands for ports 443 and 80. Empty if it is neither. */
export function parseEndpoints(text: string): Endpoint[] {
  const [, name, port] = /^([\p{L}\d._-]+|\[[\da-f:.]+\])(?::(\d+))?$/iu.exec(text) ?? [];
  if (name === undefined || !URL.canParse(`http://${text}`)) return [];
  const { host } = endpointOf(new URL(`http://${name}`));
  return (port ? [Number(port)] : [443, 80]).map((port) => ({ host, port }));
}

export function allowHosts(entries: readonly string[]): Allowed[] {
  return entries.flatMap((entry) => {
    const endpoints = parseEndpoints(entry.trim());
    if (endpoints.length === 0) {
      throw usageError(`"${entry}" is not a host`, "Write host or host:port, with no scheme, path or wildcard.");
    }
    return endpoints.map((one) => ({ ...one, mayBeLocal: one.host === "localhost" || isIP(one.host) !== 0 }));
  });
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || isInRanges(host, ["127.0.0.0/8", "::1/128"]);
}

/** This machine, or its link, where clouds keep their metadata service. */
export function isLocalAddress(address: string): boolean {
  const ranges = ["0.0.0.0/8", "::/128", "169.254.0.0/16", "fe80::/10", "fd00:ec2::/32"];
  return isLoopback(address) || isInRanges(address, ranges);
}

/** The user's own proxy for this endpoint, if they have one and it applies. */
export function upstreamFor(env: Env, scheme: "http" | "https", target: Endpoint): URL | undefined {
  const name = [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`].find((name) => env[name]);
  const exempt = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (!name || isLoopback(target.host) || exempt.some((entry) => exempts(entry, target))) return undefined;
  const value = env[name] ?? "";
  const address = value.includes("://") ? value : `http://${value}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw usageError(`${name} is not the URL of an HTTP proxy`, "Write it as http://host:port.");
}

function exempts(entry: string, target: Endpoint): boolean {
  if (entry === "*") return true;
  if (entry.includes("/")) return isInRanges(target.host, [entry]);
  const suffix = `.${entry.replace(/^\*?\./, "")}`;
  return [target.host, formatEndpoint(target)].some((name) => `.${name}`.endsWith(suffix));
}

function isInRanges(address: string, ranges: readonly string[]): boolean {
  const family = (ip: string): "ipv4" | "ipv6" => (isIP(ip) === 6 ? "ipv6" : "ipv4");
  const list = new BlockList();
  for (const [network = "", bits] of ranges.map((range) => range.split("/"))) {
    const isValid = isIP(network) !== 0 && Number(bits) <= (isIP(network) === 6 ? 128 : 32);
    if (isValid) list.addSubnet(network, Number(bits), family(network));
  }
  return isIP(address) !== 0 && list.check(address, family(address));
}
