// Passes over the rlwe dialect, in the order in which they run. Their tests are in test/passes.

include "mlir/Pass/PassBase.td"

class Rlwe_Pass<string name> : Pass<name, "::quatrain::rlwe::ScheduleOp">;

def ShareRotations : Rlwe_Pass<"rlwe-share-rotations"> {
  let summary = "Make each rotation, sum and product once, and in a large ring let rotations share keys";
  let description = [{
    Packing rotates an input anew for each diagonal. This keeps the first of equal operations, whatever the order of
    their operands, and removes what no answer needs.

    Above degree 8,192 a rotation key takes tens of megabytes. There each rotation starts from the nearest smaller one
    of the same ciphertext, so that evenly spaced rotations need one key. They can then not be hoisted.

        %a = rlwe.rotate %x by 4          %a = rlwe.rotate %x by 4
        %b = rlwe.rotate %x by 4    =>
        %c = rlwe.rotate %x by 8          %c = rlwe.rotate %a by 4
  }];
}

def Relinearize : Rlwe_Pass<"rlwe-relinearize"> {
  let summary = "Relinearise as late as possible, so that a sum of products takes one key switch";
  let description = [{
    A product has three parts, and so has a sum that includes one. It stays so while its only user is a sum.

        %p = rlwe.multiply %a, %b         %p = rlwe.multiply %a, %b      // 3 parts
        %q = rlwe.multiply %c, %d         %q = rlwe.multiply %c, %d      // 3 parts
        %s = rlwe.combine(%p + %q)  =>    %s = rlwe.combine(%p + %q)     // 3 parts
                                          %t = rlwe.relinearize %s
        %r = rlwe.rotate %s by 1          %r = rlwe.rotate %t by 1
  }];
}

def ChooseParameters : Rlwe_Pass<"rlwe-choose-parameters"> {
  let summary = "Find the smallest ciphertext modulus that holds the noise, or refuse the schedule";
  let description = [{
    The fewest limbs cost the least time, and then the shortest primes the least traffic. A candidate is tried by the
    analysis of `rlwe-assign-levels`. The modulus stays within the limit for 128-bit security in the tables of the FHE
    security guidelines (`gong-cr/FHE-Security-Guidelines`).

        rlwe.schedule degree 8192 plain [65537]
    =>  rlwe.schedule degree 8192 plain [65537] limbs [...] special ...
  }];
}

def AssignLevels : Rlwe_Pass<"rlwe-assign-levels"> {
  let summary = "Drop limbs as the noise grows, defer the divisions that a sum can share, and size the flooding";
  let description = [{
    Before a ciphertext is rotated, multiplied or returned, it is switched down to the fewest limbs at which that adds
    little noise. A key switch leaves the modulus extended by the special prime. A sum of rotations stays there, and is
    divided once, if that is predicted to take less time. docs/internals/bfv.md derives the noise bounds.

        %a = rlwe.rotate %x by 1               %a = rlwe.rotate %x by 1         // 3 limbs, extended
        %b = rlwe.rotate %x by 2               %b = rlwe.rotate %x by 2         // 3 limbs, extended
                                         =>    %e = rlwe.extend %x
        %s = rlwe.combine(%x + %a + %b)        %s = rlwe.combine(%e + %a + %b)  // 3 limbs, extended
                                               %t = rlwe.mod_switch %s          // 3 limbs
        rlwe.answer %s ...                     rlwe.answer %t ... flood 70
  }];
}

def HoistRotations : Rlwe_Pass<"rlwe-hoist-rotations"> {
  let summary = "Decompose a ciphertext once for all of its rotations";
  let description = [{
    This is the hoisting of Gazelle's input rotations. The runtime rotates only digits, so every rotation gets them.

                                          %d = rlwe.decompose %x
        %a = rlwe.rotate %x by 1    =>    %a = rlwe.rotate %d by 1
        %b = rlwe.rotate %x by 2          %b = rlwe.rotate %d by 2
  }];
}
