// As Program.cs, in F#, which names closures by their lines.
module Program

open System.Runtime.CompilerServices

// INSERT

[<MethodImpl(MethodImplOptions.NoInlining)>]
let call (callback: int -> int) : int = callback 7

let grown (factor: int) : int = call (fun value -> value * factor + 1111)

// INSERT

let other (factor: int) : int = call (fun value -> value - factor) + call (fun value -> value + 2)

let iterate (count: int) : int = seq { yield count } |> Seq.map (fun value -> value + count) |> Seq.sum

let table (index: int) : int = [| 2; 3; 5; 7; 11; 13; 17; 19; 23 |].[index]

[<EntryPoint>]
let main (arguments: string[]) : int =
    let count = arguments.Length
    System.Console.WriteLine(grown count + other count + iterate count + table count)
    0
