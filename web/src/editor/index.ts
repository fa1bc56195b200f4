export { EditorPage } from "./EditorPage";
export { closeEditor } from "./work/workbench";
