//! Positions as people save them.

use paintwar_go::{Colour, Position};

#[test]
fn go_boards_read_as_people_type_them() {
    let clean = Position::parse(".X.\nXXO\n.O.").unwrap();
    let [black, white] = [Some(Colour::Black), Some(Colour::White)];
    assert_eq!(clean.ownership(), [black, black, None, black, black, white, None, white, white]);
    for typed in [
        "\u{feff}.b.\r\nbbw\r\n\r\n.w.\r\n",
        "# a title\n0 1 0\n1 1 2\n0 2 0",
        "   A B C\n 3 . x . 3\n 2 x x o 2\n 1 + o . 1\n   A B C",
        "  1 2 3\n1 0 1 0\n2 1 1 2\n3 0 2 0",
        "  +-----+\n3 |. X .|\n2 |X X O|\n1 |. O .|\n  +-----+",
        "  A B C\n1. . X .\n2. X X O\n3. . O .",
        "1. . X .\n2. X X O\n3. . O .",
        "A B C\n-----\n1 - . X .\n2 - X X O\n3 - . O .\n-----",
        "  1 2 3\na) . X .\nb) X X O\nc) . O .",
        "┌───┐\n│.X.│\n│XXO│\n│.O.│\n└───┘",
        "| |A|B|C|\n|-|-|-|-|\n|3|.|X|.|\n|2|X|X|O|\n|1|.|O|.|",
        "-x-\nxxo\n-o-",
        "0.0,1.0,0.0\n1.0,1.0,2.0\n0.0,2.0,0.0",
        "0,0;1,0;0,0\n1,0;1,0;2,0\n0,0;2,0;0,0",
        "0 1 0\n1 1 -1\n0 -1 0",
        "[[ 0.  1.  0.]\n [ 1.  1. -1.]\n [ 0. -1.  0.]]",
        r#"[" B ", "BBW", " W "]"#,
        "My game,,\n0,1,0\n1,1,2\n0,2,0\n,,",
        "See this one:\n```text\nGame 12\n.X.\nXXO\n.O.\n```\nX. wins",
        "= \n   A B C\n 3 . X . 3\n 2 X(X)O 2     WHITE (O) has captured 0 stones\n 1 . O . 1     BLACK (X) has captured 1 stones\n   A B C",
        "= MoveNum: 5 HASH: 00561C\n   A B C\n 3 . X1.\n 2 X X3O2\n 1 . O .\n\nNext player: White\nB stones captured: 0",
        "$$W A title\n$$ -------\n$$ | a # , |\n$$ | X 2 1 |\n$$ | . @ . |\n$$ -------\n$$ [a|Link]",
        "(;GM[1]SZ[3]C[a \\] (note)]AB[ab:bb]AW[aa]\n(;B[ba];W[cb];B[tt](;W[bc])(;W[ca]))(;B[cc]))",
        "[[0, 1, 0],\n [1, 1, 2],\n [0, 2, 0]]",
        r#"[".X.", "XXO", ".O."]"#,
        r#"[["", "X", " "], ["b", "1", "O"], [null, 2.0, 0.0]]"#,
        "| |A|B|C|\n|-|-|-|-|\n|3|-|X|-|\n|2|X|X|O|\n|1|-|O|-|",
    ] {
        let read = Position::parse(typed).unwrap();
        assert_eq!((read.width(), read.stones()), (clean.width(), clean.stones()), "{typed}");
    }
    assert!(Position::parse("about 1,0,2\n1,0,2").unwrap_err().to_string().starts_with("line 1, column 1"));
    let with_empty_row = Position::parse("XXX\n...\n.O.").unwrap();
    for typed in [
        "# Komi 6.5\nXXX\n---\n-O-",
        "|X|X|X|\n|-|-|-|\n|-|O|-|",
        "+-----+\n|X X X|\n|- - -|\n|- O -|\n+-----+",
        "|X|X|X|\n|---|---|---|\n|-|-|-|\n|-|O|-|",
    ] {
        assert_eq!(Position::parse(typed).as_ref(), Ok(&with_empty_row), "{typed}");
    }
    for (typed, place) in [
        ("[[0, 10],\n[0, 0, 0]]", "line 1, column 6"),
        ("[[2, -1]]", "line 1, column 6: the board has both"),
        ("#REF!,1,2\n0,1,2", "line 1, column 1: #REF!"),
        ("1,NaN,2\n0,1,2", "line 1, column 3"),
        ("..ZZ..\n......", "line 1, column 1"),
        ("1,0.5\n0,1", "line 1, column 3: 0.5"),
        ("1,10\n11,0", "line 1, column 3: this cell has more"),
        (".,,X\nO,,.", "line 1, column 1: this row has a blank cell"),
        (r#"["X O", "O X"]"#, "line 1, column 1: the spaces"),
        ("$$ +---\n$$ | . X", "line 2, column 1: the diagram shows only part"),
        ("(;SZ[3];B[ad])", "line 1, column 10"),
        ("(;GM[4])", "line 1, column 5"),
        ("(;SZ[3];B[aa]", "line 1, column 1: the record is cut short"),
        ("[[[0]]]", "line 1, column 3"),
        ("X,,O\nX,,O", "line 1, column 1: this row has a blank cell"),
        ("|X|O|O|\n|X| |O|", "line 2, column 1: this row has a blank cell"),
        ("...\n..", "line 2, column 3"),
        ("..\n.Z", "line 2, column 2"),
        ("[[0],\n[3]]", "line 2, column 2"),
        ("", "line 1"),
        ("#O.\n.O.", "line 1"),
        ("A B\nX . O", "line 1"),
    ] {
        assert!(Position::parse(typed).unwrap_err().to_string().starts_with(place), "{typed}");
    }
}
