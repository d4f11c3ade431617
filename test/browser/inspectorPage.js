// Works the Inspector in the gallery as a user does: with the mouse and the keyboard, by the names on its controls.

const named = (scope, role, name) => scope.getByRole(role, { name, exact: typeof name === "string" });

export const section = (page, title) => named(page, "region", title);
export const row = (scope, label) => named(scope, "group", label);
export const button = (scope, name) => named(scope, "button", name);
export const field = (scope, label) => named(scope, "textbox", label);
export const picker = (scope, label) => named(scope, "combobox", label);

export const draw = (page) => page.evaluate(() => window.gallery.drawAsync());

export async function openInspector(page) {
  await button(page, "Inspector").click();
  await section(page, "Drape").waitFor();
}

/** Clicks the first node of that name in the scene explorer. */
export async function select(page, name) {
  const filter = page.getByPlaceholder("Filter").first();
  await filter.fill(name);
  await page.getByRole("treeitem").getByText(name, { exact: true }).first().click();
}

export async function choose(page, label, option) {
  await picker(page, label).click();
  await named(page.getByRole("listbox"), "option", option).click();
}

export async function type(scope, label, text) {
  await field(scope, label).fill(String(text));
  await field(scope, label).press("Enter");
}

export async function drag(page, from, to) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y, { steps: 4 });
  await page.mouse.up();
}

/** Where a point of the world was in the page, in the last frame. */
export const onScreen = (page, point) =>
  page.evaluate(([x, y, z]) => {
    const { scene } = window.gallery;
    const { m } = scene.activeCamera.getViewMatrix().multiply(scene.activeCamera.getProjectionMatrix());
    const [u, v, , w] = [0, 1, 2, 3].map((k) => x * m[k] + y * m[4 + k] + z * m[8 + k] + m[12 + k]);
    const { left, top, width, height } = scene.getEngine().getRenderingCanvas().getBoundingClientRect();
    return { x: left + (width * (1 + u / w)) / 2, y: top + (height * (1 - v / w)) / 2 };
  }, point);

/** Clicks a button that downloads a file, and resolves to the file's path. */
export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(section(page, "Drape"), name).click()]);
  return file.path();
}

/** Clicks a button that asks for a file, and gives it one. */
export async function upload(page, name, file) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()]);
  await chooser.setFiles(file);
}

/** Drags a file in from outside the browser, and waits for the scene that it opens. */
export async function dropFile(page, path) {
  const before = await page.evaluateHandle(() => window.gallery.scene);
  const { width, height } = page.viewportSize();
  const client = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const stage of ["dragEnter", "dragOver", "drop"]) {
    await client.send("Input.dispatchDragEvent", { type: stage, x: width / 2, y: height / 2, data });
  }
  await page.waitForFunction((scene) => window.gallery.scene !== scene, before);
  await page.evaluate(() => window.gallery.ready);
}
