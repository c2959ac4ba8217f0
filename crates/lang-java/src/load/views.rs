//! The libraries' classes whose state tests assert through getters.

use ir::Types;

use crate::classes::{Access, Classes, Field, FieldId, Typed};

const OBJECT: &str = "java.lang.Object";

/// Classes, each with its getters and the keys of their types.
const VIEWS: [(&str, &[(&str, &str)]); 3] = [
    ("org.springframework.http.ResponseEntity", &[("getStatusCode().value()", "int"), ("getBody()", OBJECT)]),
    (
        "org.springframework.web.servlet.ModelAndView",
        &[
            ("getViewName()", "java.lang.String"),
            ("getModel()", "java.util.Map<java.lang.Object,java.lang.Object>"),
        ],
    ),
    ("org.springframework.data.domain.PageRequest", &[("getPageNumber()", "int"), ("getPageSize()", "int")]),
];

/// Gives each such class a field for each getter.
pub(super) fn add(classes: &mut Classes, types: &Types) {
    for (name, getters) in VIEWS {
        let Some(owner) = classes.find(name) else { continue };
        for (getter, key) in getters {
            let Some(ty) = types.find(key) else { continue };
            let (erased, variable) = (key.split('<').next().unwrap_or(key), (*key == OBJECT).then_some(0));
            classes.classes[owner.0 as usize].layout.push(FieldId(classes.fields.len() as u32));
            classes.fields.push(Field {
                owner,
                name: (*getter).to_owned(),
                typed: Typed { ty, erased: erased.to_owned(), declared: erased.to_owned(), variable },
                access: Access::Public,
                is_static: false,
                is_final: true,
                assigned: true,
                counted: false,
                annotations: Vec::new(),
                json_name: None,
                setting: None,
                inherited: false,
                constant: None,
                getter: None,
                getter_copies: false,
                size_getter: None,
                global: None,
            });
        }
    }
}
