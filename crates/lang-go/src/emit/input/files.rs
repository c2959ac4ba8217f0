//! Writes the temporary files that a case is given.

use api::Value;

use super::Slot;
use crate::emit::table::{Fit, Misfit, Table};

impl Table<'_> {
    pub(super) fn temp_file(&mut self, values: &[&Value], slot: Slot) -> Fit<String> {
        let package = self.package;
        let string = package.types.find("string").filter(|_| self.row.is_none()).ok_or(Misfit)?;
        let (mut names, mut contents) = (Vec::new(), Vec::new());
        for value in values {
            let Value::TempFile { name, content } = value else { return Err(Misfit) };
            names.push(Value::text(name));
            contents.extend(content.iter().map(Value::text));
        }
        let name = self.input(&Vec::from_iter(&names), slot.part(string, "file"))?;
        let directory = self.temp_directory();
        let mut path = format!("{}.Join({directory}, {name})", package.standard("path/filepath"));
        if !contents.is_empty() {
            path = self.slot_variable(Slot { ty: string, ..slot }, path);
            let content = self.input(&Vec::from_iter(&contents), slot.part(string, "content"))?;
            self.lines.push(format!("{}(t, {path}, {content})", package.write_file_helper()));
        }
        Ok(if slot.ty == string { path } else { package.converted(slot.ty, &path) })
    }

    fn temp_directory(&mut self) -> String {
        let package = self.package;
        let count = |value: &Value| value.count(&|it| matches!(it, Value::TempFile { .. }));
        if package.has_version(15) && self.tests[0].case.values().map(count).sum::<usize>() == 1 {
            return "t.TempDir()".to_owned();
        }
        if self.directory.is_none() {
            let name = self.local(&["dir", "tempDir"]);
            self.lines.push(match package.has_version(15) {
                true => format!("{name} := t.TempDir()"),
                false => {
                    format!(
                        "{name} := {}(t)\ndefer {}.RemoveAll({name})",
                        package.temp_dir_helper(),
                        package.standard("os")
                    )
                }
            });
            self.directory = Some(name);
        }
        self.directory.clone().unwrap_or_default()
    }
}
