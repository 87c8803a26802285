// Drives the whole page as a person would.

import { test as base, expect } from "@playwright/test";

export { expect };

/** The button with just this name, in a page, a frame or a locator. */
export const button = (within, name) => within.getByRole("button", { name, exact: true });

class App {
  constructor(page) {
    this.page = page;
    for (const name of ["narration", "tally", "position", "findings", "status", "output"]) {
      this[name] = page.locator(`.${name}`).first();
    }
    this.editor = page.getByLabel("CUDA source");
    this.picture = page.locator(".stage .picture").first();
  }

  async open(address = "./") {
    await this.page.goto(address);
    await expect(this.position).toContainText("step");
  }

  press(name) {
    return button(this.page, name).first().click();
  }

  async menu(title, item) {
    await this.page.locator("summary", { hasText: title }).click();
    await this.page.locator("details[open] .item", { hasText: item }).first().click();
  }

  /** Opens an example, and waits until `firstStep` tells that its run is the one on show. */
  async example(title, firstStep) {
    await this.menu("Examples", title);
    await expect(async () => {
      await this.key("Home");
      await expect(this.narration).toContainText(firstStep, { timeout: 300 });
    }).toPass();
  }

  async type(source) {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(source);
  }

  /** Types at the end of the text. */
  async append(text) {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+End");
    await this.page.keyboard.insertText(text);
  }

  async share(note = "") {
    await this.press("Share");
    await this.page.getByLabel("A note to show").fill(note);
    const link = await this.page.getByLabel("Link", { exact: true }).inputValue();
    await this.page.locator("dialog").getByRole("button", { name: "Close" }).click();
    return link;
  }

  /** Presses a key outside the editor. */
  async key(name) {
    await this.page.evaluate(() => document.activeElement.blur());
    await this.page.keyboard.press(name);
  }

  async field(name, value) {
    const input = this.page.getByLabel(name, { exact: true }).first();
    await input.selectText();
    await this.page.keyboard.type(String(value));
    await input.press("Enter");
  }

  async goTo(step) {
    await this.page.getByLabel("Moment").fill(String(step - 1));
    await expect(this.position).toContainText(`step ${step} of`);
  }

  /** Checks the masks of the warp's groups, the running one first. */
  expectMasks(masks) {
    const groups = this.page.locator(".groups .mask");
    return expect
      .poll(() => groups.evaluateAll((all) => all.map((group) => group.dataset.mask)))
      .toEqual(masks);
  }
}

export const test = base.extend({
  app: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    const app = new App(page);
    await app.open();
    await use(app);
    expect(errors).toEqual([]);
  },
});

export const appIn = (page) => new App(page);

/** Another tab of the same browser. */
export async function secondTab(page, address = "./") {
  const app = appIn(await page.context().newPage());
  await app.page.goto(address);
  return app;
}
