// What F# compiles differently from C#: explicit tail calls, closures, unions and sequence expressions.
module Program

type Expression =
    | Number of float
    | Variable of string
    | Sum of Expression * Expression
    | Product of Expression * Expression

let rec derive (name: string) (expression: Expression) : Expression =
    match expression with
    | Number _ -> Number 0.0
    | Variable other -> Number(if other = name then 1.0 else 0.0)
    | Sum(left, right) -> Sum(derive name left, derive name right)
    | Product(left, right) -> Sum(Product(derive name left, right), Product(left, derive name right))

let rec evaluate (values: Map<string, float>) (expression: Expression) (next: float -> 'Result) : 'Result =
    let both (left: Expression) (right: Expression) (combine: float -> float -> float) : 'Result =
        evaluate values left (fun a -> evaluate values right (fun b -> next (combine a b)))

    match expression with
    | Number value -> next value
    | Variable name -> next values[name]
    | Sum(left, right) -> both left right (+)
    | Product(left, right) -> both left right (*)

let rec isEven (n: int) : bool = n = 0 || isOdd (n - 1)
and isOdd (n: int) : bool = n <> 0 && isEven (n - 1)

let primesBelow (limit: int) : seq<int> =
    seq {
        for n in 2 .. limit - 1 do
            if Seq.forall (fun divisor -> n % divisor <> 0) (seq { 2 .. n / 2 }) then
                yield n
    }

[<EntryPoint>]
let main (_: string array) : int =
    let x = Variable "x"
    let cubic = Sum(Product(x, Product(x, x)), Number 7.0)
    printfn "slope %.1f" (evaluate (Map [ "x", 2.0 ]) (derive "x" cubic) id)
    printfn "even %b" (isEven 1_000_000)
    printfn "primes %A" (primesBelow 30 |> Seq.toList)
    printfn "async %d" (async { return Seq.length (primesBelow 500) } |> Async.RunSynchronously)
    0
