import { codexSettingsText } from "./home.ts";
import type { Setting } from "./settings.ts";

/** Codex takes either the two lists or the table. */
interface VariablePolicy {
  exclude?: string[];
  include_only?: string[];
  filters?: Record<string, "exclude" | "include">;
  set?: Record<string, string>;
}

/** Settings that hide these variables from commands. They replace the user's own filters, so they repeat them. */
export function hidingVariables(names: string[]): Record<string, Setting> {
  const { exclude = [], include_only = [], filters = {} } = usersPolicy();
  const patternsTo = (action: string): string[] => Object.keys(filters).filter((each) => filters[each] === action);
  return {
    "shell_environment_policy.exclude": [names, exclude, patternsTo("exclude")].flat(),
    "shell_environment_policy.include_only": [include_only, patternsTo("include")].flat(),
  };
}

/** Those of the variables that the user has not already set for commands. */
export function notSetByUser(variables: Record<string, string>): Record<string, string> {
  const { set = {} } = usersPolicy();
  return Object.fromEntries(Object.entries(variables).filter(([name]) => set[name] === undefined));
}

function usersPolicy(): VariablePolicy {
  try {
    const settings = Bun.TOML.parse(codexSettingsText());
    return (settings as { shell_environment_policy?: VariablePolicy }).shell_environment_policy ?? {};
  } catch {
    // Codex refuses such a file itself, and says where it is wrong.
    return {};
  }
}
