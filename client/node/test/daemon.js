// Real daemons, each on a socket of its own. `irsegd` must be on the PATH.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "irseg"));
  process.once("exit", () => rmSync(directory, { recursive: true }));
  return directory;
}

export const newEndpoint = () => `ipc://${temporaryDirectory()}/irseg.sock`;

export async function startDaemon(args = ["--bind", newEndpoint()], env = {}) {
  const child = spawn("irsegd", args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "close");
  process.once("exit", () => child.kill("SIGKILL"));
  let log = "";
  const endpoint = await new Promise((resolve, reject) => {
    child.stderr.on("data", (data) => {
      const listening = /listening on (\S+).*\n/.exec((log += data));
      if (listening) resolve(listening[1]);
    });
    exited.then(() => reject(new Error(`irsegd did not start:\n${log}`)), reject);
  });
  const kill = () => (child.kill("SIGKILL"), exited);
  return {
    endpoint,
    kill,
    pause: () => child.kill("SIGSTOP"),
    resume: () => child.kill("SIGCONT"),
  };
}

export function joined(parts) {
  const whole = {};
  for (const part of parts) {
    for (const [name, column] of Object.entries(part)) {
      whole[name] = (whole[name] ?? []).concat(column);
    }
  }
  return whole;
}
