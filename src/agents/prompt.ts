import type { AgentRequest } from "./agent.ts";

/** It starts with fixed text, because a CLI takes a prompt that starts with a slash as a command. */
export function taskPrompt({ prompt, repoInstructions }: AgentRequest): string {
  const parts = ["You are working unattended, and nobody can answer a question. Do not commit."];
  if (repoInstructions.trim()) {
    parts.push(`<repository-instructions>\n${repoInstructions.trim()}\n</repository-instructions>`);
  }
  return [...parts, prompt].join("\n\n");
}

/** For agents that cannot be handed a schema. */
export function promptWithSchema(request: AgentRequest): string {
  const schema = JSON.stringify(request.answerSchema);
  return `${taskPrompt(request)}\n\nEnd your reply with one JSON object that fits this JSON Schema:\n${schema}\n`;
}
