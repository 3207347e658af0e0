import type { Allowed } from "./endpoints.ts";
import type { Gateway } from "./proxy.ts";
import type { HostRequest, ProcessResult } from "./sandbox.ts";
import type { View } from "./view.ts";

export interface Confined {
  /** With the program's full path and the whole environment. */
  request: HostRequest;
  view: View;
  /** Absent when no host is allowed. */
  network?: {
    allowed: readonly Allowed[];
    gateway: Gateway;
    /** Called before the command starts, with the loopback port on which it will find the proxy. */
    announce(port: number): void;
  };
}

/** An operating system's way to hold a command to a view and a gateway. */
export interface Backend {
  /** What any program needs to see of this system. */
  systemPaths: readonly string[];
  run(confined: Confined): Promise<ProcessResult>;
}
