// What is dropped or picked, as one flat list of files.

/** @typedef {{ path: string, file: File }} Given */

// A build's own folder, and the resource forks that macOS leaves on other disks.
const HIDDEN = /(^|\/)\./;
const MANIFEST = "manifest.json";

/** @param {HTMLInputElement} picker */
export function picked(picker) {
  const given = [...(picker.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  return given.filter(({ file }) => !HIDDEN.test(file.webkitRelativePath.replace(/^[^/]*/, "")));
}

/**
 * Call it before the drop event ends, since the browser then empties `transfer`.
 * @param {DataTransfer} transfer
 * @returns {Promise<Given[]>}
 */
export async function dropped(transfer) {
  const found = [...transfer.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (!entry?.isDirectory) return file ? [{ path: file.name, file }] : [];
    // Chromium cannot read entries for a page in a local folder. It has handles there, which others lack.
    return item.getAsFileSystemHandle?.().then((handle) => filesOfHandle(handle, entry.name)) ?? filesOfEntry(entry);
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemHandle} handle
 * @param {string} path
 * @returns {Promise<Given[]>}
 */
async function filesOfHandle(handle, path) {
  if (handle instanceof FileSystemFileHandle) return [{ path, file: await handle.getFile() }];
  const found = [];
  for await (const child of /** @type {FileSystemDirectoryHandle} */ (handle).values()) {
    if (!HIDDEN.test(child.name)) found.push(filesOfHandle(child, `${path}/${child.name}`));
  }
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Given[]>}
 */
async function filesOfEntry(entry) {
  if (entry.isFile) {
    const file = await new Promise((done, fail) => /** @type {FileSystemFileEntry} */ (entry).file(done, fail));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const children = [];
  for (;;) {
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail)); // At most 100 at a time.
    if (!batch.length) break;
    children.push(...batch);
  }
  return (await Promise.all(children.filter(({ name }) => !HIDDEN.test(name)).map(filesOfEntry))).flat();
}

/**
 * In the order of their names. Without any, a file that the reader can say something about, such as a source.
 * @param {Given[]} given
 */
export function artifactsAmong(given) {
  const artifacts = given.filter(({ path }) => /\.rig$/i.test(path));
  if (artifacts.length) return artifacts.sort((a, b) => a.path.localeCompare(b.path, undefined, { numeric: true }));
  return given.length === 1 ? given : given.filter(({ path }) => /\.(glb|gltf|vrm)$/i.test(path)).slice(0, 1);
}

/**
 * The artifacts that a folder's manifest lists and that are not among the files. From a dropped folder, Chromium
 * withholds without a word each name that Windows would refuse, such as "Armature|walk.rig".
 * @param {Given[]} given
 */
export async function missingArtifacts(given) {
  const paths = new Set(given.map(({ path }) => path.normalize()));
  const manifests = given.filter(({ path }) => path.endsWith(`/${MANIFEST}`));
  const listed = await Promise.all(manifests.map(artifactsListedIn));
  return listed.flat().filter((path) => !paths.has(path.normalize()));
}

/** @param {Given} manifest */
async function artifactsListedIn({ path, file }) {
  const folder = path.slice(0, -MANIFEST.length);
  try {
    /** @type {{ assets: { artifact: string | null }[] }} */
    const { assets } = JSON.parse(await file.text());
    return assets.flatMap(({ artifact }) => (artifact ? [folder + artifact] : []));
  } catch {
    return []; // Some other program's manifest.
  }
}
