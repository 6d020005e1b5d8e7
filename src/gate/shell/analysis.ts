/** The files as the command would see them. All paths are absolute. */
export interface ShellFiles {
  /** Does not follow a final link. Undefined when nothing is there. */
  kind(path: string): "file" | "folder" | "link" | undefined;
  readLink(path: string): string;
  list(folder: string): string[];
}

export interface ShellSetting {
  cwd: string;
  /** The variables whose values are known, such as HOME and TMPDIR. */
  variables: Record<string, string>;
  files: ShellFiles;
  /** Commands that the caller vouches for. They are never opaque; their visible writes and irreversibility still count. */
  harmless?(argv: (string | null)[]): boolean;
}

export interface Write {
  /** Absolute, with the links followed that the program would follow. */
  path: string;
  /** `folder` only makes an empty one, which git does not see. */
  action: "write" | "delete" | "folder";
  /** All that lies beneath the path is affected too. */
  recursive: boolean;
  /** The text, when the command itself spells it out, as `echo` and a heredoc do. */
  literal?: string;
}

export interface Analysis {
  /** The gravest of what it does: irreversible, then opaque, then write, then read. */
  effect: "read" | "write" | "opaque" | "irreversible";
  /** The writes that can be seen, whatever the effect. */
  writes: Write[];
  /** Absolute paths that it is seen to read. */
  reads: string[];
  /** Absolute paths of the folders that it goes into, by `cd` or an option such as `-C`. */
  folders: string[];
  /** Each program that would run, with wrappers taken off. A word that is only known at run time is null. */
  commands: (string | null)[][];
  /** Why it is opaque or irreversible, for the agent. */
  reasons: string[];
  /** Set when the text is no valid shell or is past a limit. The effect is then opaque. */
  unparsed?: string;
}
