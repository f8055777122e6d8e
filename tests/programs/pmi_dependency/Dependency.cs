public struct Parcel
{
    public int Weight;
}
