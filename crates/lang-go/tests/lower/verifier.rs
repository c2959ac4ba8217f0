//! The verifier notices each kind of damage to a program that it had accepted.

use ir::{BlockId, Const, Function, LocalId, Op, Operand, Terminator};

use crate::{module, verified};

#[test]
fn damage_is_reported() {
    let text = "package m\nfunc f(n int) int { if n > 0 { return f(n - 1) }; return 0 }";
    let program = verified(module(&[("m.go", text)]).path()).program;
    let check = |expected: &str, damage: &dyn Fn(&mut Function)| {
        let mut program = program.clone();
        damage(&mut program.functions[0]);
        let problems = ir::verify(&program);
        assert!(problems.iter().any(|problem| problem.contains(expected)), "{expected}: {problems:?}");
    };
    let (int, text) = (program.types.find("int").unwrap(), program.types.find("string").unwrap());
    let returning = |value: Operand| {
        move |f: &mut Function| f.blocks[2].terminator = Terminator::Return(vec![value.clone()])
    };

    check("names what does not exist", &|f| f.blocks[1].terminator = Terminator::Jump(BlockId(9)));
    check("names what does not exist", &returning(Operand::Local(LocalId(99))));
    check("wrong types in Return", &returning(Operand::Const(Const::Zero, text)));
    check("wrong types in Return", &returning(Operand::Const(Const::Int(1 << 63), int)));
    check("wrong types in Binary", &|f| f.locals[0].ty = text);
    check("wrong types in Call", &|f| f.blocks[1].instructions.last_mut().unwrap().targets.clear());
    check("read before it is written", &|f| {
        f.blocks[1].instructions.retain(|it| !matches!(it.op, Op::Binary(..)))
    });
    check("does not start with its entry site", &|f| _ = f.blocks[0].instructions.remove(0));
    check("`n > 0` on line 2 is used 2 times", &|f| f.blocks[1].terminator = f.blocks[0].terminator.clone());
    check("neither a site nor a mark", &|f| {
        if let Terminator::Branch { site, .. } = &mut f.blocks[0].terminator {
            *site = None;
        }
    });
}
