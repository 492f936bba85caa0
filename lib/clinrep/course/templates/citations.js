for (const citation of document.querySelectorAll(".citation")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy the citation" });
  const status = Object.assign(document.createElement("span"), { role: "status" });
  button.onclick = async () => {
    getSelection().selectAllChildren(citation);
    try {
      await navigator.clipboard.writeText(citation.textContent);
      status.textContent = " Copied.";
    } catch {
      // A course system's frame may forbid the clipboard.
      status.textContent = " Selected. Press Ctrl+C, or ⌘C on a Mac.";
    }
  };
  citation.after(button, status);
}
