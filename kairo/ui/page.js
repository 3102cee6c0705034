// What Streamlit has no element for. It runs once in a tab.
if (!window.kairo) {
  window.kairo = {
    // Streamlit keeps scrolling a chat to its end while it draws, so hold on until it stops or the user takes over.
    reveal(selector) {
      let calm = 0;
      let top;
      const hold = setInterval(() => {
        const found = document.querySelector(selector);
        calm = found?.getBoundingClientRect().top === top ? calm + 1 : 0;
        found?.scrollIntoView({ block: "center" });
        top = found?.getBoundingClientRect().top;
        if (calm > 75) clearInterval(hold);
      }, 40);
      for (const act of ["wheel", "pointerdown", "keydown"]) {
        document.addEventListener(act, () => clearInterval(hold), { once: true });
      }
    },
  };

  // The Clipboard API is missing where the app is served to other devices without TLS.
  const copy = (text) => {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    return document.execCommand("copy");
  };

  document.addEventListener("click", ({ target }) => {
    const button = target.closest(".kairo-copy");
    if (button) {
      button.textContent = copy(decodeURIComponent(button.dataset.text)) ? "Copied" : "Not copied";
      setTimeout(() => (button.textContent = "Copy"), 2000);
    }
    const chosen = target.closest(":is([class*='st-key-open-'], [class*='st-key-hit-'], .st-key-new-chat) button");
    if (chosen?.closest("[data-testid=stSidebar]") && window.innerWidth < 768) {
      document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
    }
  });
}
