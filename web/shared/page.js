/** The data that analyzer/view/html/ embeds in the page. @type {PageData} */
export const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
