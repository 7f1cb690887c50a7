(* The trees, table and rbtree workloads in OCaml. Arguments: a name and a size. *)

let next_random x = ((x * 1103515245) + 12345) land 0x7fffffff
let add_to_checksum sum term = (sum + term) land 0xffffffffff

type tree = Empty | Branch of tree * tree

(* Without opaque_identity every leaf would be one shared constant. *)
let rec make depth =
  if depth = 0 then Branch (Sys.opaque_identity Empty, Empty)
  else
    let left = make (depth - 1) in
    Branch (left, make (depth - 1))

let rec count = function
  | Empty -> 0
  | Branch (Empty, _) -> 1
  | Branch (left, right) ->
      let nodes = count left in
      1 + nodes + count right

let trees max =
  let sum = ref (count (make (max + 1))) in
  let kept = make max in
  for half = 2 to max / 2 do
    for _ = 1 to 1 lsl (max - (2 * half) + 4) do
      sum := !sum + count (make (2 * half))
    done
  done;
  !sum + count kept

type payload = { a : int; b : int }
type entry = { key : int; payload : payload }

let entry key stamp = { key; payload = { a = stamp; b = key land 255 } }

let table steps =
  let table = Array.init (1 lsl 20) (fun i -> entry i i) in
  let x = ref 1 and sum = ref 0 in
  for i = 0 to steps - 1 do
    x := next_random !x;
    let old = table.(!x lsr 11) in
    sum := add_to_checksum !sum (old.key + old.payload.a + old.payload.b);
    table.(!x lsr 11) <- entry !x i
  done;
  !sum

type node = Leaf | Node of bool * node * int * node

let rotate a x b y c z d =
  Node (true, Node (false, a, x, b), y, Node (false, c, z, d))

let rec insert t (key : int) =
  match t with
  | Leaf -> Node (true, Leaf, key, Leaf)
  | Node (red, left, here, right) when key < here -> (
      match (red, insert left key) with
      | false, Node (true, Node (true, a, x, b), y, c)
      | false, Node (true, a, x, Node (true, b, y, c)) ->
          rotate a x b y c here right
      | _, left -> Node (red, left, here, right))
  | Node (red, left, here, right) when key > here -> (
      match (red, insert right key) with
      | false, Node (true, Node (true, b, y, c), z, d)
      | false, Node (true, b, y, Node (true, c, z, d)) ->
          rotate left here b y c z d
      | _, right -> Node (red, left, here, right))
  | _ -> t

let rec fold t depth =
  match t with
  | Leaf -> 0
  | Node (_, left, key, right) ->
      (key * depth) + fold left (depth + 1) + fold right (depth + 1)

let rbtree rounds =
  let x = ref 1 and sum = ref 0 in
  for _ = 1 to rounds do
    let t = ref Leaf in
    for _ = 1 to 10000 do
      x := next_random !x;
      t :=
        match insert !t (!x lsr 11) with
        | Node (true, left, key, right) -> Node (false, left, key, right)
        | black -> black
    done;
    sum := add_to_checksum !sum (fold !t 1)
  done;
  !sum

let () =
  let workloads = [ ("trees", trees); ("table", table); ("rbtree", rbtree) ] in
  let run = List.assoc Sys.argv.(1) workloads in
  Printf.printf "%d\n" (run (int_of_string Sys.argv.(2)))
