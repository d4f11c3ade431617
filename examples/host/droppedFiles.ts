const paths = new WeakMap<File, string>();

/** With the folders that it came in, if any. */
export const pathOf = (file: File): string => paths.get(file) ?? (file.webkitRelativePath || file.name);

export function namesOf(files: readonly File[]): string {
  const names = files
    .slice(0, 4)
    .map(({ name }) => `“${name}”`)
    .join(", ");
  return files.length > 4 ? `${names} and ${files.length - 4} more` : names;
}

async function filesAtAsync(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((read, failed) => (entry as FileSystemFileEntry).file(read, failed));
    paths.set(file, entry.fullPath);
    return [file];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader(),
    files: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((read, failed) => reader.readEntries(read, failed));
    if (batch.length === 0) return files.sort((a, b) => pathOf(a).localeCompare(pathOf(b)));
    for (const child of batch) files.push(...(await filesAtAsync(child)));
  }
}

/** The files of a drop, and those in its folders. Call it during the event: the browser then takes them away. */
export async function droppedFilesAsync({ items }: DataTransfer): Promise<File[]> {
  const found = [...items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesAtAsync(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(found)).flat();
}
